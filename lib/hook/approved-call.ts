// After a hook's allow, Claude Code still asks about its protected paths, such as .git, and about
// whatever matches an `ask` rule. It first offers that question to a PermissionRequest hook, which
// is another process. So the hook that spent the approval leaves a note of the call for that one.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonOf } from "@/lib/client/json";
import { configFolder } from "@/lib/client/surroundings";

type HookEvent = Record<string, unknown>;

/** The question follows the approval at once, if it comes at all. */
const GOOD_FOR_MS = 60_000;
/** These tools' prompts ask the developer for an answer, which no reviewer can give. */
const QUESTIONS = ["AskUserQuestion", "ExitPlanMode"];

export function approvedFolder(): string {
  return join(configFolder(), "approved");
}

/** Call it before each call is judged, so that no note outlasts the call that it was left for. */
export function forgetApprovedCall(event: HookEvent): void {
  try {
    rmSync(fileOf(event), { force: true });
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
    writeFileSync(fileOf(event), await digestOf(event));
  } catch {
    // The approval is spent, so the call goes on, and at worst Claude Code asks about it.
  }
}

/** True once, for the very call that was noted. */
export async function takeApprovedCall(event: HookEvent): Promise<boolean> {
  const file = fileOf(event);
  if (!isFresh(file) || readFileSync(file, "utf8") !== (await digestOf(event))) return false;
  rmSync(file);
  return true;
}

function isFresh(file: string): boolean {
  const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity;
  return Math.abs(Date.now() - writtenAt) < GOOD_FOR_MS;
}

/** The note holds a hash, since the call's input may hold a secret. */
async function digestOf(event: HookEvent): Promise<string> {
  const { createHash } = await import("node:crypto");
  const call = jsonOf([event.session_id, event.cwd ?? null, event.tool_name, event.tool_input]);
  return createHash("sha256").update(call).digest("hex");
}

/** Sub-agents share their session's id, and make their calls side by side. */
function fileOf({ session_id: session, agent_id: subAgent = "" }: HookEvent): string {
  const name = Buffer.from(`${String(session)} ${String(subAgent)}`).toString("base64url");
  return join(approvedFolder(), name.slice(-200));
}
