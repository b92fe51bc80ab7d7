// Which outcomes have a result, and how a function's end becomes one. Every call loads this file,
// so hashing and sending are in results.ts.
import { messageOf } from "@/lib/core/base/errors";
import type { EngineAccess } from "./engine-client";
import type { Outcome } from "./outcome";
import { uptimeMs } from "./request";
import type { ResultStatus } from "./wire";

/** What became of an action. */
export interface ActionResult {
  status: ResultStatus;
  exitCode?: number | null;
  durationMs?: number | null;
  /** Text, bytes or JSON. Only its SHA-256 is sent, and none for any other value. */
  output?: unknown;
  /** In place of `output`, for one that is too large to hold. */
  outputSha256?: string | null;
  /** What ran is not what was asked. */
  differs?: boolean;
}

/**
 * `kept` waits in this machine's journal, and `dropped` was refused or could not be kept.
 * `unneeded` is for an action that nobody held, granted or denied, and makes no request.
 */
export type Delivery =
  { state: "delivered" | "unneeded" } | { state: "kept" | "dropped"; why: string };

export interface Reporter {
  report(outcome: Outcome, result: ActionResult): Promise<Delivery>;
}

/** Once it is loaded, a report is in the journal before anything else can run. */
let results: typeof import("./results") | undefined;

export function hasResult({ status, decisionId, grant }: Outcome): boolean {
  return status === "allowed" ? Boolean(grant) : Boolean(decisionId);
}

export async function reportOutcome(
  access: EngineAccess,
  outcome: Outcome,
  result: ActionResult,
): Promise<Delivery> {
  try {
    if (!hasResult(outcome)) return { state: "unneeded" };
    results ??= await import("./results");
    const ids = { hold_id: outcome.holdId, decision_id: outcome.decisionId };
    return await results.sendResult(access, results.reportOf(ids, result));
  } catch (error) {
    return { state: "dropped", why: messageOf(error) };
  }
}

/** Runs an action that may run. Its value or error is passed on as it is, and waits for nothing. */
export async function runAndReport<Value>(
  reporter: Reporter,
  outcome: Outcome,
  signal: AbortSignal | undefined,
  run: () => Value,
): Promise<Awaited<Value>> {
  if (!hasResult(outcome)) {
    signal?.throwIfAborted();
    return await run();
  }
  results ??= await import("./results");
  const started = uptimeMs();
  const report = (status: ResultStatus, output?: unknown): void => {
    const durationMs = status === "unknown" ? null : uptimeMs() - started;
    void reporter.report(outcome, { status, durationMs, output });
  };
  try {
    signal?.throwIfAborted();
    const value = await run();
    if (isUnfinished(value)) report("unknown");
    else report("succeeded", value);
    return value;
  } catch (error) {
    report(statusOfError(error, signal));
    throw error;
  }
}

/** A stream or a generator does its work as it is read, and only its caller may read it. */
function isUnfinished(value: unknown): boolean {
  return [Symbol.asyncIterator, "next", "pipe"].some(
    (key) => typeof memberOf(value, key) === "function",
  );
}

function statusOfError(error: unknown, signal: AbortSignal | undefined): ResultStatus {
  if (signal?.aborted || memberOf(error, "name") === "AbortError") return "interrupted";
  // LangGraph throws to pause a graph, or to hand over to another.
  return memberOf(error, "is_bubble_up") === true ? "unknown" : "failed";
}

/** A getter or a proxy may throw, and that error must not replace the tool's own value. */
function memberOf(value: unknown, key: PropertyKey): unknown {
  try {
    return Reflect.get(Object(value), key);
  } catch {
    return undefined;
  }
}
