// One tool call at the gate. A client gives up on a request long before a person answers, so the
// call outlives its request, and the client's next request for the same call takes it over.
import { EventEmitter, once } from "node:events";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";

/** A request of the client's that has had no answer. */
export interface Caller {
  id: RequestId;
  /** Hands the request to the server. */
  run(): void;
  refuse(message: string): void;
  progress(message: string): void;
}

export interface Waiting {
  signal: AbortSignal;
  onHold(link: string): void;
  /** Settles when a request is there to run. Only a new hold can then tell it to call again. */
  untilCalled(): Promise<void>;
}

/** Gives the refusal, or null if the call may run. */
export type Decide = (waiting: Waiting) => Promise<string | null>;

/** How long an approval or a refusal waits for the client to call again. */
export const KEPT_MS = 10 * 60_000;
const PROGRESS_MS = 5000;

export class HeldCall {
  readonly #cancelled = new AbortController();
  readonly #events = new EventEmitter();
  #caller: Caller | null = null;
  #link: string | null = null;
  #isDue = false;
  #isCommitted = false;
  #timers: NodeJS.Timeout[] = [];

  /** @param patienceMs How long a request is kept waiting for a person. */
  constructor(private readonly patienceMs: number) {}

  /** Null between a "still waiting" and the next request. */
  get requestId(): RequestId | null {
    return this.#caller?.id ?? null;
  }

  get awaitsCaller(): boolean {
    return this.#caller === null && !this.#cancelled.signal.aborted;
  }

  attach(caller: Caller): void {
    this.#caller = caller;
    this.#isDue = false;
    const fallDue = (): void => {
      this.#isDue = true;
      this.#report();
    };
    this.#timers = [
      setTimeout(fallDue, this.patienceMs),
      setInterval(() => this.#report(), PROGRESS_MS),
    ];
    this.#report();
    this.#events.emit("called");
  }

  /** Withdraws the hold, or voids its approval. A cancelled request gets no answer. */
  cancel(reason?: string): void {
    this.#detach();
    this.#cancelled.abort(reason);
  }

  /** Settles when the call has been run, refused or given up. */
  async settle(decide: Decide): Promise<void> {
    const refusal = await decide({
      signal: this.#cancelled.signal,
      onHold: (link) => {
        this.#link = link;
        this.#isCommitted = false;
        this.#report();
      },
      untilCalled: () => this.#untilCalled(),
    });
    // It fails only by cancelling the call, which leaves no caller.
    await this.#untilCalled().catch(() => {});
    const caller = this.#detach();
    this.#cancelled.abort();
    if (refusal === null) caller?.run();
    else caller?.refuse(refusal);
  }

  async #untilCalled(): Promise<void> {
    this.#isCommitted = true;
    if (this.#caller) return;
    const timer = setTimeout(() => this.cancel(), KEPT_MS);
    await once(this.#events, "called", { signal: this.#cancelled.signal }).finally(() =>
      clearTimeout(timer),
    );
  }

  #report(): void {
    if (this.#link === null || this.#isCommitted) return;
    if (!this.#isDue) {
      this.#caller?.progress(`Held by Holdpoint. Waiting for a person: ${this.#link}`);
      return;
    }
    this.#detach()?.refuse(
      `Holdpoint is still waiting for a person to decide: ${this.#link} This action has not ` +
        "run. Call again with the same tool and exactly the same arguments: that picks up the " +
        "same hold, and runs once if it is approved. Do not seek another way to do it.",
    );
  }

  #detach(): Caller | null {
    const caller = this.#caller;
    this.#caller = null;
    for (const timer of this.#timers) clearTimeout(timer);
    return caller;
  }
}
