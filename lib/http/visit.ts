import type { IncomingMessage, ServerResponse } from "node:http";

/** One request, from its arrival to the end of its reply. */
export class Visit {
  #controller: AbortController | null = null;
  #isInterrupted = false;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
    /** Names and values in turn, which every reply carries. */
    readonly headers: string[],
  ) {}

  /** Made when first asked for, since it is costly and few requests wait. */
  get signal(): AbortSignal {
    if (this.#controller) return this.#controller.signal;
    const { response } = this;
    const controller = (this.#controller = new AbortController());
    if (this.#isInterrupted || response.destroyed) controller.abort();
    else response.once("close", () => response.writableFinished || controller.abort());
    return controller.signal;
  }

  /** Ends what the request waits for, now or later. */
  interrupt(): void {
    this.#isInterrupted = true;
    this.#controller?.abort();
  }
}
