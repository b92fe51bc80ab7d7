// A held call that ends its agent's run, in place of waiting. Its hold is found again by a key when
// the run is resumed.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { isRecord, jsonOf } from "@/lib/agent/sdk/json";
import type { Outcome } from "@/lib/agent/sdk/outcome";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import type { Envelope } from "@/lib/agent/sdk/wire";
import type { Fields, HookCall, HookProtocol } from "@/lib/core/agents/adapter";
import { machine } from "./machine";

const KEPT_MS = 30 * 24 * 3600 * 1000;

export function deferredFolder(): string {
  return join(configFolder(), "deferred");
}

/** If not, the hook waits as it always does. */
export function mayDefer({ deferral }: HookProtocol, event: Fields, call: HookCall): boolean {
  const isWanted = process.env.HOLDPOINT_DEFER?.trim() === "1";
  return isWanted && Boolean(call.id) && deferral?.isHonoured(event, machine) === true;
}

/**
 * The outcome is `pending` if the run is to end here. `held` is the envelope that was approved.
 *
 * An agent defers one call at a time, and has its model make any other again, under a new id. So a
 * waiting call's key is noted, and the same call then finds the same hold. Without that note, it
 * only gets a new hold.
 */
export async function governDeferred(
  holdpoint: Holdpoint,
  { id, session, role, cwd, tool, input, holdReason }: HookCall,
  signal: AbortSignal,
): Promise<{ outcome: Outcome; held: Envelope | null }> {
  const hashOf = (...more: unknown[]): string =>
    machine.sha256(jsonOf([session, role, cwd, tool, input, ...more]));
  const note = join(deferredFolder(), hashOf());
  const key = readKey(note) ?? hashOf(id);
  const outcome = await holdpoint.resume({ tool, input, holdReason }, { key, signal });
  try {
    if (outcome.status === "pending") writeKey(note, key);
    else if (outcome.status !== "unreachable") rmSync(note, { force: true });
  } catch {
    // An approval may be spent already, and the note only saves a second hold.
  }
  if (outcome.status !== "approved" || outcome.holdId === null) return { outcome, held: null };
  const hold = await holdpoint.engine.read(outcome.holdId).catch(() => null);
  return { outcome, held: isRecord(hold?.envelope) ? (hold.envelope as Envelope) : null };
}

function readKey(note: string): string | undefined {
  try {
    return readFileSync(note, "utf8") || undefined;
  } catch {
    return undefined;
  }
}

function writeKey(note: string, key: string): void {
  mkdirSync(deferredFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(note, key);
  for (const file of readdirSync(deferredFolder()).map((name) => join(deferredFolder(), name))) {
    if (Date.now() - statSync(file).mtimeMs > KEPT_MS) rmSync(file, { force: true });
  }
}
