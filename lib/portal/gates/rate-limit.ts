import { Overload } from "@/lib/core/base/errors";
import { TokenBuckets } from "@/lib/core/base/token-buckets";
import { Intake } from "./intake";

/**
 * A token bucket for each gate, kept by each server for itself. It holds one second's worth of
 * requests.
 */
export class GateRateLimit {
  readonly intake = new Intake();
  readonly #buckets: TokenBuckets;

  constructor(private readonly perSecond: number) {
    this.#buckets = new TokenBuckets(perSecond, perSecond);
  }

  take(gateId: string, nowMs: number = performance.now()): void {
    if (!this.#buckets.take(gateId, 1, nowMs)) {
      throw new Overload(
        "gate",
        "rate_limited",
        `This gate may make ${this.perSecond} requests a second, and has made more.`,
      );
    }
  }
}
