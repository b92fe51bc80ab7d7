// Tells the portal what became of an action. Nothing here throws, since the action has run by now.
// An allowed call has no result, so load this file on demand.
import { keepAtOnce } from "@/lib/agent/journal/keep";
import { toHex } from "@/lib/core/base/bytes";
import { messageOf } from "@/lib/core/base/errors";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { EngineAccess } from "./engine-client";
import { jsonOf, membersOf } from "./json";
import type { ActionResult, Delivery } from "./reporting";
import { baseUrlOf, PortalError, requestJson, strangeReply, withRetries } from "./request";
import type { ResultReport } from "./wire";

export type { Delivery, ResultReport };

const SEND_SECONDS = 2;

/**
 * Takes about two seconds at most, and need not be awaited: the request keeps the process alive,
 * and from this call on the journal has the report, in case the process is ended first.
 */
export async function sendResult(access: EngineAccess, report: ResultReport): Promise<Delivery> {
  const keeping = keepAtOnce(access, { kind: "result", report });
  const delivery = await post(access, report);
  if (delivery.state === "kept") {
    return keeping.isKept ? delivery : { state: "dropped", why: `${delivery.why} ${keeping.why}` };
  }
  try {
    if (keeping.isKept) keeping.takeBack();
  } catch {
    // A report that stays behind is sent again, which does no harm.
  }
  return delivery;
}

export function reportOf(
  { hold_id, decision_id }: Pick<ResultReport, "hold_id" | "decision_id">,
  { status, exitCode, durationMs, output, outputSha256, differs }: ActionResult,
): ResultReport {
  return {
    hold_id,
    decision_id,
    status,
    exit_code: exitCode,
    duration_ms: typeof durationMs === "number" ? Math.round(durationMs) : durationMs,
    output_sha256: outputSha256 ?? hashOutput(output),
    differs,
  };
}

/**
 * The SHA-256 of bytes as they are, of a text's UTF-8, or of any other value's compact JSON with
 * sorted keys. Null for no value, and for one that is not JSON.
 */
export function hashOutput(output: unknown): string | null {
  if (output === undefined || output === null) return null;
  try {
    const isPlain = typeof output === "string" || output instanceof Uint8Array;
    return toHex(sha256(isPlain ? output : jsonOf(output)));
  } catch {
    return null;
  }
}

/** `kept` says only that the report is worth keeping. */
async function post(access: EngineAccess, report: ResultReport): Promise<Delivery> {
  try {
    const { token, gate, send } = access;
    const url = `${baseUrlOf(access.url, access)}/v1/results`;
    const headers: Record<string, string> = gate ? { "X-Reeflex-Gate": gate } : {};
    const body = jsonOf(report);
    const reply = await withRetries(SEND_SECONDS, undefined, (seconds) =>
      requestJson(url, { token, headers, body, seconds, send }),
    );
    if (typeof membersOf(reply).recorded !== "boolean") throw strangeReply(url);
    return { state: "delivered" };
  } catch (error) {
    // Another engine answers 404 each time, so that must not pile up. A refused token may have been
    // rotated, and the new one then delivers the report.
    const mayPass = error instanceof PortalError && (error.isTransient || error.status === 401);
    return { state: mayPass ? "kept" : "dropped", why: messageOf(error) };
  }
}
