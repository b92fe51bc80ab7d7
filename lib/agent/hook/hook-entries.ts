// Our entry in an agent's settings. These functions work on the parsed file, and leave all else in
// it as it is.
import { isRecord, membersOf } from "@/lib/agent/sdk/json";
import { OperatorError } from "@/lib/core/base/errors";
import { quoteWord } from "@/lib/core/base/shell-words";
import { type AgentName, AGENTS, HOOK_TIMEOUT_SECONDS } from "./agent-kinds";

type Settings = Record<string, unknown>;
type OwnHook = { matcher: unknown; hook: Settings & { command: string } };

export const CLIENT_NAME = "holdpoint.cjs";

const PROMPT_LIST = ["hooks", "PermissionRequest"];
const PROMPT_TIMEOUT_SECONDS = 10;

/** A missing Node or client exits 127 or 1, which would let the action run. */
export function hookCommand(
  agent: AgentName,
  node: string,
  client: string,
  credentials: string | null,
): string {
  return `${[node, client, "hook", agent, ...(credentials ? ["--credentials", credentials] : [])].map(quoteWord).join(" ")} || exit 2`;
}

/**
 * Claude Code shows this fixed text while the hook runs, so it must be true of every call. The link
 * is not last, since Claude Code appends dots that a terminal would take for a part of it.
 */
function statusMessage(portalUrl: string | undefined): string {
  const inbox = portalUrl === undefined ? "its inbox" : `${portalUrl}/app/holds`;
  return `Holdpoint is checking this, or asking a person: see ${inbox} if it lasts`;
}

/** An earlier entry of ours is replaced. */
export function withHook(
  settings: Settings,
  agent: AgentName,
  command: string,
  file: string,
  portalUrl?: string,
): Settings {
  const hook = {
    type: "command",
    command,
    timeout: HOOK_TIMEOUT_SECONDS,
    ...AGENTS[agent].entryFields,
    ...(agent === "claude-code" && { statusMessage: statusMessage(portalUrl) }),
  };
  const hooked = withEntry(settings, listPathIn(settings, agent), hook, file);
  if (agent !== "claude-code") return hooked;
  // A fault here must leave the prompt to the developer, and not refuse the call.
  const forPrompts = command.replace(/exit 2$/, "true");
  const promptHook = { type: "command", command: forPrompts, timeout: PROMPT_TIMEOUT_SECONDS };
  return withEntry(hooked, PROMPT_LIST, promptHook, file);
}

export function withoutHook(settings: Settings, agent: AgentName, file: string): Settings {
  const unhooked = changeList(settings, listPathIn(settings, agent), file, othersOf);
  return agent === "claude-code" ? changeList(unhooked, PROMPT_LIST, file, othersOf) : unhooked;
}

export function ownHooks(settings: Settings, agent: AgentName): OwnHook[] {
  return ownHooksAt(settings, listPathIn(settings, agent));
}

/** Whether Claude Code offers its prompts to our hook, which answers for an approved call. */
export function hasPromptHook(settings: Settings): boolean {
  return ownHooksAt(settings, PROMPT_LIST).length > 0;
}

function ownHooksAt(settings: Settings, path: string[]): OwnHook[] {
  const list = path.reduce<unknown>((part, key) => membersOf(part)[key], settings);
  return (Array.isArray(list) ? list : []).flatMap((entry) =>
    hooksOf(entry)
      .filter(isOurs)
      .map((hook) => ({ matcher: membersOf(entry).matcher, hook })),
  );
}

function withEntry(settings: Settings, path: string[], hook: Settings, file: string): Settings {
  const entry = { matcher: "*", hooks: [hook] };
  return changeList(settings, path, file, (list) => {
    const isThere = list.some((one) => JSON.stringify(one) === JSON.stringify(entry));
    return isThere && ownHooksAt(settings, path).length === 1 ? list : [...othersOf(list), entry];
  });
}

/**
 * OpenHands also takes Claude Code's spelling. It then ignores what stands beside `hooks`, and
 * refuses an event that is spelt both ways.
 */
function listPathIn(settings: Settings, agent: AgentName): string[] {
  if (agent !== "openhands") return AGENTS[agent].listPath;
  const wrapper = "hooks" in settings ? ["hooks"] : [];
  const events = membersOf(wrapper.length > 0 ? settings.hooks : settings);
  return [
    ...wrapper,
    ["PreToolUse", "pre_tool_use"].find((key) => key in events) ??
      (wrapper.length > 0 ? "PreToolUse" : "pre_tool_use"),
  ];
}

/** A list or an object that ends up empty goes too. */
function changeList(
  settings: Settings,
  [key = "", ...below]: string[],
  file: string,
  change: (list: unknown[]) => unknown[],
): Settings {
  const before = settings[key] ?? (below.length > 0 ? {} : []);
  if (!(below.length > 0 ? isRecord(before) : Array.isArray(before))) {
    throw new OperatorError(
      `In ${file}, ${key} must be ${below.length > 0 ? "an object" : "a list"}. Mend that, and try again.`,
    );
  }
  const after =
    below.length > 0
      ? changeList(before as Settings, below, file, change)
      : change(before as unknown[]);
  return Object.keys(after).length > 0
    ? { ...settings, [key]: after }
    : Object.fromEntries(Object.entries(settings).filter(([name]) => name !== key));
}

function othersOf(list: unknown[]): unknown[] {
  return list.flatMap((entry) => {
    const others = hooksOf(entry).filter((hook) => !isOurs(hook));
    return others.length === hooksOf(entry).length
      ? [entry]
      : others.length > 0
        ? [{ ...membersOf(entry), hooks: others }]
        : [];
  });
}

function hooksOf(entry: unknown): unknown[] {
  const { hooks } = membersOf(entry);
  return Array.isArray(hooks) ? hooks : [];
}

function isOurs(hook: unknown): hook is Settings & { command: string } {
  const { command } = membersOf(hook);
  return (
    typeof command === "string" &&
    /(^|[/\s])holdpoint(\.[cm]js)?['"]? hook (openhands|claude-code)\b/.test(command)
  );
}
