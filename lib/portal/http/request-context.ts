import type { IncomingMessage, ServerResponse } from "node:http";
import type { Refusal } from "@/lib/core/base/errors";
import type { Logger } from "@/lib/portal/config/logger";

/** One request, from its arrival to the end of its reply. */
export class RequestContext {
  readonly arrivedAt: number = performance.now();
  /**
   * A route's pattern or a fixed word. Logs and metrics name this and never the path, which may
   * hold anything.
   */
  route: string = "none";
  refusal: Refusal | null = null;
  #controller: AbortController | null = null;
  #isInterrupted = false;
  #isLast = false;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
    readonly id: string,
    /** Names and values in turn, which every reply carries. */
    readonly headers: string[],
  ) {}

  /** The signal is made when first asked for, since it is costly and few requests wait. */
  get signal(): AbortSignal {
    if (this.#controller) return this.#controller.signal;
    const { response } = this;
    const controller = new AbortController();
    this.#controller = controller;
    if (this.#isInterrupted || response.destroyed) controller.abort();
    else response.once("close", () => response.writableFinished || controller.abort());
    return controller.signal;
  }

  /** The server is stopping, so the connection closes after this reply. */
  get isLast(): boolean {
    return this.#isLast;
  }

  makeLast(): void {
    this.#isLast = true;
    this.response.shouldKeepAlive = false;
  }

  /** Ends what the request waits for, now or later. */
  interrupt(): void {
    this.#isInterrupted = true;
    this.#controller?.abort();
  }

  loggerFrom(logger: Logger): Logger {
    return logger.child({ request_id: this.id, route: this.route });
  }
}
