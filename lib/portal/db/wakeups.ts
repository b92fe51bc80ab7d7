import { Overload } from "@/lib/core/base/errors";
import { GateShares } from "./gate-shares";

/**
 * `log` is any commit; `feed:<gate id>` is an outcome for that gate, and `hold:…` for one hold;
 * `plans` is a model's answer; `revoked` is the end of a gate's or an agent's credential;
 * `news:…` is this server's word to its open pages, and never comes from a commit.
 */
export type Topic =
  "log" | "plans" | "revoked" | `news:${"any" | "notable"}` | `feed:${string}` | `hold:${string}`;

export interface Wait {
  seconds: number;
  /** Ends the wait early: the client left, or the server is stopping. */
  signal: AbortSignal;
  /** The server's own work, which does not count as a waiting client. */
  isInternal?: boolean;
  /** Whose share it counts against. People have one between them. */
  gateId?: string;
}

/**
 * A wake-up can be lost, for instance while the listening connection is down, so waiters also look
 * unasked. Those for one hold can be thousands, so `watchOutcomes` looks for them.
 */
const RECHECK_MS = 5000;
/**
 * The share of a server's requests beyond which a gate may not begin to wait, which keeps room for
 * writes and for people.
 */
const WAITING_SHARE = { noisy: 0.8, quiet: 0.9 };

/**
 * Lets a request wait for a commit without holding a database connection. A wake-up is only a hint
 * to look again.
 */
export class Wakeups {
  readonly #waiters = new Map<string, Set<() => void>>();
  readonly #shares: GateShares;
  #waiting = 0;
  #revocations = 0;

  constructor(private readonly mostRequests: number = Infinity) {
    this.#shares = new GateShares(mostRequests);
  }

  get waiting(): number {
    return this.#waiting;
  }

  /** It rises whenever a credential may have ended, on any server. */
  get revocations(): number {
    return this.#revocations;
  }

  wake(topic: string): void {
    if (topic === "revoked") this.#revocations += 1;
    for (const waiter of this.#waiters.get(topic) ?? []) waiter();
  }

  wakeAll(): void {
    this.wake("revoked");
    for (const topic of this.#waiters.keys()) this.wake(topic);
  }

  /** Returns the first result of `look` that `isNews`, or the last one when the wait is over. */
  async until<Result>(
    topic: Topic | Topic[],
    { seconds, signal, isInternal, gateId = "" }: Wait,
    look: () => Promise<Result>,
    isNews: (result: Result) => boolean,
  ): Promise<Result> {
    const endsAt = performance.now() + seconds * 1000;
    const topics = [topic].flat();
    const recheckMs = topics.every((one) => one.startsWith("hold:")) ? Infinity : RECHECK_MS;
    for (let isFirst = true; ; isFirst = false) {
      // Listening starts before looking, or a commit between the two would be missed.
      const alarm = this.#alarm(topics, Math.min(recheckMs, endsAt - performance.now()), signal);
      try {
        const result = await look();
        if (isNews(result) || performance.now() >= endsAt) return result;
        if (isFirst && this.#isFullFor(gateId) && topics.some((one) => /^(feed|hold):/.test(one))) {
          throw new Overload(
            "waits",
            "unavailable",
            `This server has ${this.#waiting} clients waiting. Ask again.`,
          );
        }
        if (!isInternal) this.#count(gateId, 1);
        await alarm.rung;
        if (!isInternal) this.#count(gateId, -1);
        if (signal.aborted) return result;
      } finally {
        alarm.cancel();
      }
    }
  }

  #isFullFor(gateId: string): boolean {
    return (
      this.#waiting >=
      Math.floor(
        this.mostRequests *
          (this.#shares.isQuiet(gateId) ? WAITING_SHARE.quiet : WAITING_SHARE.noisy),
      )
    );
  }

  #count(gateId: string, change: 1 | -1): void {
    this.#waiting += change;
    this.#shares.add(gateId, change);
  }

  #alarm(
    topics: Topic[],
    millis: number,
    signal: AbortSignal,
  ): { rung: Promise<void>; cancel(): void } {
    let ring = (): void => {};
    const rung = new Promise<void>((resolve) => {
      ring = () => resolve();
    });
    for (const topic of topics) {
      this.#waiters.set(topic, (this.#waiters.get(topic) ?? new Set()).add(ring));
    }
    const timer = setTimeout(ring, signal.aborted ? 0 : Math.max(0, Math.ceil(millis)));
    signal.addEventListener("abort", ring);
    const cancel = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", ring);
      for (const topic of topics) {
        if (this.#waiters.get(topic)?.delete(ring) && this.#waiters.get(topic)?.size === 0) {
          this.#waiters.delete(topic);
        }
      }
    };
    return { rung, cancel };
  }
}
