// Whether an action may run without a decision, and its record if it does. Only an outage loads this.
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import type { PreparedAction } from "@/lib/agent/sdk/govern";
import { jsonOf } from "@/lib/agent/sdk/json";
import type { Envelope } from "@/lib/agent/sdk/wire";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { compactJson, type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import { limits } from "@/lib/core/protocol/limits";
import { shortenEnvelope } from "@/lib/core/protocol/shorten-envelope";
import { finderFor, maskEnvelope } from "@/lib/core/secrets/envelope-secrets";
import { keep, type Keeping } from "./keep";
import type { OutageNotes } from "./notes";

/** Why the action must wait for the portal, or null if it may run. */
export async function objectionToFailingOpen(
  { envelope, isConfinedWork }: PreparedAction,
  mode: FailMode,
  notes: OutageNotes,
): Promise<string | null> {
  const { action, axes, context } = envelope;
  if (mode === "closed" || context?.hold_reason) return "";
  if (mode === "reads" && !(action.verb === "read" && axes?.externality === "internal")) {
    return "Until it is back, only reads go on.";
  }
  if (mode === "confined" && !(await isConfinedWork?.())) {
    return "Until it is back, only reads, edits, builds, tests and local git in the project go on.";
  }
  return notes.objectionTo(envelope);
}

/** It keeps what the portal keeps of an allowed action: no file's contents, and no secret. */
export async function keepRecord(
  access: EngineAccess,
  envelope: Envelope,
  mode: FailMode,
): Promise<Keeping> {
  const whole = parseExact(jsonOf(envelope)) as ExactObject;
  const short = maskEnvelope(shortenEnvelope(whole), finderFor(whole));
  if (Buffer.byteLength(compactJson(short)) > limits.envelopeBytes) {
    return { isKept: false, why: "Its record would be larger than 1 MiB." };
  }
  const record = {
    record_id: toHex(randomBytes(16)),
    ran_at: new Date().toISOString(),
    fail_mode: mode,
    envelope: short,
  };
  return keep(access, { kind: "ungoverned", record });
}
