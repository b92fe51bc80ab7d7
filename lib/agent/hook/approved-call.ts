// An agent may ask the developer about a call that a person has just approved, and offer that
// question to its hook first. That hook is another process, so the one that spent the approval
// leaves a note of the call for it.
import { mkdirSync, readdirSync, rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonOf } from "@/lib/agent/sdk/json";
import { configFolder } from "@/lib/agent/sdk/surroundings";

/** What the adapter's `ownPrompt.identify` makes of an event. */
type CallIdentity = unknown[];

/** The question follows the approval at once, if it comes at all. */
const GOOD_FOR_MS = 60_000;

export function approvedFolder(): string {
  return join(configFolder(), "approved");
}

/** Call it before each call is judged, so that no note passes to a later call just like its own. */
export async function forgetApprovedCall(call: CallIdentity): Promise<void> {
  try {
    // Most calls find no note, and need not load the hash function.
    if (readdirSync(approvedFolder()).length > 0) rmSync(await fileOf(call), { force: true });
  } catch {
    // A note that cannot be removed cannot be taken either.
  }
}

export async function noteApprovedCall(call: CallIdentity): Promise<void> {
  try {
    mkdirSync(approvedFolder(), { recursive: true, mode: 0o700 });
    for (const file of readdirSync(approvedFolder()).map((name) => join(approvedFolder(), name))) {
      if (!isFresh(file)) rmSync(file, { force: true });
    }
    writeFileSync(await fileOf(call), "");
  } catch {
    // The approval is spent, so the call goes on, and at worst the agent asks about it.
  }
}

/** True once, for the very call that was noted. */
export async function takeApprovedCall(call: CallIdentity): Promise<boolean> {
  const file = await fileOf(call);
  if (!isFresh(file)) return false;
  unlinkSync(file);
  return true;
}

function isFresh(file: string): boolean {
  const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity;
  return Math.abs(Date.now() - writtenAt) < GOOD_FOR_MS;
}

/** Calls overlap, so each has its own note. Its name is a hash, since input may hold a secret. */
async function fileOf(call: CallIdentity): Promise<string> {
  const { createHash } = await import("node:crypto");
  return join(approvedFolder(), createHash("sha256").update(jsonOf(call)).digest("hex"));
}
