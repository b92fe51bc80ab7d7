import { setMaxListeners } from "node:events";
import { type Micros, SECOND } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { attemptDelivery } from "./attempt-delivery";
import { adapterOf, knownTypes } from "./registry";

interface Next {
  id: string;
  attempts: number;
  channel: string;
  type: string;
  readyAt: Micros;
}

/** How often to look for what another server queued and did not live to send. */
const LOOK_UNASKED = 5n * SECOND;

/**
 * Sends what is due. Attempts run side by side, one for each recipient, so that a dead one delays
 * no other.
 */
export class Dispatcher {
  readonly #underWay = new Map<string, { channel: string; done: Promise<void> }>();
  #lookAt: Micros = 0n;

  constructor(private readonly platform: Portal) {}

  wake(): void {
    this.#lookAt = 0n;
  }

  /** Costs no query unless something may be due. */
  async sendDue(stopping: AbortSignal): Promise<void> {
    if (now() < this.#lookAt) return;
    this.#lookAt = now() + LOOK_UNASKED;
    setMaxListeners(0, stopping);
    for (const next of await this.#nextForEachRecipient()) {
      if (next.readyAt <= now()) this.#begin(next, stopping);
      else if (next.readyAt < this.#lookAt) this.#lookAt = next.readyAt;
    }
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#underWay.values()].map(({ done }) => done));
  }

  #begin(next: Next, stopping: AbortSignal): void {
    if (stopping.aborted || this.#underWay.has(next.id) || this.#isFull(next)) return;
    const done = attemptDelivery(this.platform, next, stopping)
      .then(
        () => this.wake(),
        (error: unknown) =>
          this.platform.logger.warn(
            { error },
            "A delivery could not be recorded, and will be tried again.",
          ),
      )
      .finally(() => this.#underWay.delete(next.id));
    this.#underWay.set(next.id, { channel: next.channel, done });
  }

  /** Only a channel for members has more than one recipient. */
  #isFull(next: Next): boolean {
    const adapter = adapterOf(next);
    if (adapter.audience !== "members") return false;
    const busy = [...this.#underWay.values()].filter(({ channel }) => channel === next.channel);
    return busy.length >= adapter.mostAtOnce;
  }

  /** News goes before retries, so that a message which keeps failing holds up no later one. */
  #nextForEachRecipient(): Promise<Next[]> {
    return this.platform.db.$queryRaw<Next[]>`
      SELECT next.*, channel.type FROM (
        SELECT DISTINCT ON (channel_id, recipient) id, attempts, channel_id AS channel,
          GREATEST(due_at, max(busy_until) OVER (PARTITION BY channel_id, recipient)) AS "readyAt"
        FROM delivery WHERE org_id = ${this.platform.orgId} AND status = 'waiting'
        ORDER BY channel_id, recipient, GREATEST(due_at, ${now()}), attempts, position
      ) next JOIN channel ON channel.id = next.channel
      WHERE channel.type = ANY(${knownTypes})
      ORDER BY attempts, "readyAt"`;
  }
}
