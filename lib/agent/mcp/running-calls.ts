// The approved and granted calls that a server is working on, until each has been reported.
import type { JSONRPCResponse, RequestId } from "@modelcontextprotocol/sdk/types.js";
import { isRecord } from "@/lib/agent/sdk/json";
import type { Outcome } from "@/lib/agent/sdk/outcome";
import { type ActionResult, hasResult, type Reporter } from "@/lib/agent/sdk/reporting";
import { uptimeMs } from "@/lib/agent/sdk/request";
import { exactly } from "./long-numbers";

interface RunningCall {
  outcome: Outcome;
  started: number;
  isCancelled: boolean;
}

export class RunningCalls {
  readonly #calls = new Map<RequestId | undefined, RunningCall>();
  readonly #sending = new Set<Promise<unknown>>();

  constructor(private readonly reporter: () => Reporter) {}

  /** `id` is null if the request was cancelled while its approval was being spent. */
  start(id: RequestId | null, outcome: Outcome): void {
    if (!hasResult(outcome)) return;
    const call = { outcome, started: uptimeMs(), isCancelled: false };
    if (id === null) this.#report(call, { status: "interrupted" });
    else this.#calls.set(id, call);
  }

  /** Takes any reply of the server's. */
  answer(reply: JSONRPCResponse): void {
    const call = this.#take(reply.id);
    if (!call) return;
    if (!("result" in reply)) return this.#report(call, { status: "failed" });
    const { isError, task } = reply.result;
    // The server has only begun a task, which goes on in the background.
    if (isRecord(task)) return this.#report(call, { status: "unknown", durationMs: null });
    // Read while it is hashed, so that a result too deep to read loses only its hash.
    const output = { toJSON: (): unknown => exactly(reply.result) };
    this.#report(call, { status: isError ? "failed" : "succeeded", output });
  }

  /** The connection failed, before or after the server had the call. */
  lose(id: RequestId): void {
    const call = this.#take(id);
    if (call && !call.isCancelled) this.#report(call, { status: "unknown", durationMs: null });
  }

  /** The call stays here, since a server may finish it all the same, and that is reported too. */
  cancel(id: RequestId | undefined): void {
    const call = this.#calls.get(id);
    if (!call || call.isCancelled) return;
    call.isCancelled = true;
    this.#report(call, { status: "interrupted" });
  }

  /** For when the server has gone. It takes about two seconds at most. */
  async close(): Promise<void> {
    for (const id of this.#calls.keys()) this.cancel(id);
    await Promise.all(this.#sending);
  }

  #take(id: RequestId | undefined): RunningCall | undefined {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    return call;
  }

  #report({ outcome, started }: RunningCall, result: ActionResult): void {
    const sending = this.reporter()
      .report(outcome, { durationMs: uptimeMs() - started, ...result })
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }
}
