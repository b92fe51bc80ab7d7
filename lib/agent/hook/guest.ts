// An agent that also runs another's hooks asks Holdpoint twice about each call. The other's hook may
// stand down, but settings alone do not show that the agent's own will run: its session may be
// older than they are, or in a folder that it does not trust. So its own hook leaves a mark.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import type { Fields, HookCall } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { conversationFile, conversationsFolder } from "./conversation";
import { hasHook } from "./find-hook";
import { onceWritten } from "./transcript";

export function noteOwnHook(agent: Agent, event: Fields, call: HookCall): void {
  try {
    mkdirSync(conversationsFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(markOf(agent, event, call), "");
  } catch {
    // Both hooks then govern the call.
  }
}

export async function reachesOwnHook(
  agent: Agent,
  event: Fields,
  call: HookCall,
): Promise<boolean> {
  if (!hasHook(agent.name, call.project ?? call.cwd ?? ".")) return false;
  // At a conversation's first call, both hooks may start at once.
  const mark = markOf(agent, event, call);
  return (await onceWritten(() => (existsSync(mark) ? mark : undefined))) !== null;
}

function markOf({ hook }: Agent, event: Fields, call: HookCall): string {
  return conversationFile(hook.guest?.sessionOf?.(event) ?? call.session, "hooked");
}
