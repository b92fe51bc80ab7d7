// The command line that an agent runs as its hook.
import { parse } from "unbash";
import type { NewHook } from "@/lib/core/agents/adapter";
import type { AgentName } from "@/lib/core/agents/registry";
import { quoteWord } from "@/lib/core/base/shell-words";

export const CLIENT_NAME = "holdpoint.cjs";

/** Agents let an action run when its hook times out, so the wait for a person ends a minute sooner. */
export const HOOK_TIMEOUT_SECONDS = 960;

export interface HookCommand {
  /** The words before `hook`, of which the last is the client. */
  programs: string[];
  agent?: string;
  credentials?: string;
}

export function newHook(agent: AgentName, client: string, credentials: string | null): NewHook {
  const words = [process.execPath, client, "hook", agent];
  if (credentials) words.push("--credentials", credentials);
  return { command: words.map(quoteWord).join(" "), client, timeoutSeconds: HOOK_TIMEOUT_SECONDS };
}

export function readHookCommand(command: string): HookCommand {
  const words = wordsOf(command);
  const wordAfter = (word: string): string | undefined =>
    words.includes(word) ? words[words.indexOf(word) + 1] : undefined;
  return {
    programs: words.slice(0, Math.max(0, words.indexOf("hook"))),
    agent: wordAfter("hook"),
    credentials: wordAfter("--credentials"),
  };
}

function wordsOf(command: string): string[] {
  const statement = parse(command).commands[0]?.command;
  const first = statement?.type === "AndOr" ? statement.commands[0] : statement;
  if (first?.type !== "Command" || !first.name) return [];
  return [first.name, ...first.suffix].flatMap((word) =>
    "value" in word && typeof word.value === "string" ? word.value : [],
  );
}
