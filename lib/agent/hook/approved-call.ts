// After a hook's allow, Claude Code still asks about its protected paths, such as .git, and about
// whatever matches an `ask` rule. It first offers that question to a PermissionRequest hook, which
// is another process. So the hook that spent the approval leaves a note of the call for that one.
import { mkdirSync, readdirSync, rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord, jsonOf } from "@/lib/agent/sdk/json";
import { configFolder } from "@/lib/agent/sdk/surroundings";

type HookEvent = Record<string, unknown>;

/** The question follows the approval at once, if it comes at all. */
const GOOD_FOR_MS = 60_000;
/** These tools' prompts ask the developer for an answer, which no reviewer can give. */
const QUESTIONS = ["AskUserQuestion", "ExitPlanMode"];

export function approvedFolder(): string {
  return join(configFolder(), "approved");
}

/** Call it before each call is judged, so that no note passes to a later call just like its own. */
export async function forgetApprovedCall(event: HookEvent): Promise<void> {
  try {
    // Most calls find no note, and need not load the hash function.
    if (readdirSync(approvedFolder()).length > 0) rmSync(await fileOf(event), { force: true });
  } catch {
    // A note that cannot be removed cannot be taken either.
  }
}

export async function noteApprovedCall(event: HookEvent): Promise<void> {
  if (QUESTIONS.includes(String(event.tool_name))) return;
  try {
    mkdirSync(approvedFolder(), { recursive: true, mode: 0o700 });
    for (const file of readdirSync(approvedFolder()).map((name) => join(approvedFolder(), name))) {
      if (!isFresh(file)) rmSync(file, { force: true });
    }
    writeFileSync(await fileOf(event), "");
  } catch {
    // The approval is spent, so the call goes on, and at worst Claude Code asks about it.
  }
}

/** True once, for the very call that was noted. */
export async function takeApprovedCall(event: HookEvent): Promise<boolean> {
  const file = await fileOf(event);
  if (!isFresh(file)) return false;
  unlinkSync(file);
  return true;
}

function isFresh(file: string): boolean {
  const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity;
  return Math.abs(Date.now() - writtenAt) < GOOD_FOR_MS;
}

/** Calls overlap, so each has its own note. Its name is a hash, since input may hold a secret. */
async function fileOf(event: HookEvent): Promise<string> {
  const { createHash } = await import("node:crypto");
  const {
    session_id: session,
    agent_id: subAgent,
    cwd,
    tool_name: tool,
    tool_input: input,
  } = event;
  const members = isRecord(input)
    ? Object.keys(input)
        .sort()
        .map((key) => [key, input[key]])
    : null;
  const call = jsonOf([session, subAgent ?? null, cwd ?? null, tool, members]);
  return join(approvedFolder(), createHash("sha256").update(call).digest("hex"));
}
