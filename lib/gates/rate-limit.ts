import { Refusal } from "@/lib/base/errors";
import { Intake } from "./intake";

/** A token bucket for each gate, kept by each server for itself. It holds one second's worth of requests. */
export class GateRateLimit {
  readonly intake = new Intake();
  readonly #buckets = new Map<string, { tokens: number; at: number }>();

  constructor(private readonly perSecond: number) {}

  take(gateId: string, nowMs: number = performance.now()): void {
    const bucket = this.#buckets.get(gateId) ?? { tokens: this.perSecond, at: nowMs };
    const tokens = Math.min(this.perSecond, bucket.tokens + ((nowMs - bucket.at) / 1000) * this.perSecond);
    if (tokens < 1) throw new Refusal("rate_limited", `This gate may make ${this.perSecond} requests a second, and has made more.`, 1);
    this.#buckets.set(gateId, { tokens: tokens - 1, at: nowMs });
  }
}
