// Claude Code and Codex have the same two events: PreToolUse before each call, and PermissionRequest
// before they ask the developer about one.
import type { Fields, InstalledHook, NewHook, OwnPrompt, SettingsFile } from "../adapter";
import { blockingOnFailure, faultsOf, ownEntries, withEntry, withoutEntries } from "./hook-lists";
import { changeSettings } from "./json-settings";

export const PROMPT_LIST = ["hooks", "PermissionRequest"];
const CALL_LIST = ["hooks", "PreToolUse"];
/** What a hook gets when its entry names no timeout. */
export const USUAL_TIMEOUT_SECONDS = 600;
const PROMPT_TIMEOUT_SECONDS = 10;

/** With no answer from this hook, the agent asks as it always does. */
export function permissionRequest(identify: OwnPrompt["identify"]): OwnPrompt {
  return {
    isPrompt: (event) => event.hook_event_name === "PermissionRequest",
    identify,
    granted: JSON.stringify({
      hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
    }),
  };
}

/** The two events may have a tool's arguments in different orders. */
export function sortedEntries(input: Fields): [string, unknown][] {
  return Object.keys(input)
    .sort()
    .map((key) => [key, input[key]]);
}

/** `systemMessage` is shown whole, where a decision's reason would be cut or folded. */
export function callOutput(systemMessage: string, fields: Record<string, string>): string {
  const hookSpecificOutput = { hookEventName: "PreToolUse", ...fields };
  return `${JSON.stringify({ systemMessage, hookSpecificOutput })}\n`;
}

/** `reason` is as `blockingOnFailure` takes it. */
export function withBothHooks(
  settings: Fields,
  hook: NewHook,
  path: string,
  reason?: string,
): Fields {
  const forCalls = {
    type: "command",
    command: blockingOnFailure(hook, reason),
    timeout: hook.timeoutSeconds,
    // Otherwise a call runs if the hook times out, or cannot start since its folder has been moved.
    onFailure: "block",
    statusMessage: statusMessage(hook.portalUrl),
  };
  // A fault here must leave the prompt to the developer, and not refuse the call.
  const forPrompts = {
    type: "command",
    command: `${hook.command} || true`,
    timeout: PROMPT_TIMEOUT_SECONDS,
  };
  return withEntry(withEntry(settings, CALL_LIST, forCalls, path), PROMPT_LIST, forPrompts, path);
}

/**
 * This fixed text is shown while the hook runs, so it must be true of every call. The link is not
 * last, since Claude Code appends dots that a terminal would take for a part of it.
 */
function statusMessage(portalUrl: string | undefined): string {
  const inbox = portalUrl === undefined ? "its inbox" : `${portalUrl}/app/holds`;
  return `Holdpoint is checking this, or asking a person: see ${inbox} if it lasts`;
}

export function uninstallHooks(file: SettingsFile, afterLists: string[][]): string {
  const lists = [CALL_LIST, PROMPT_LIST, ...afterLists];
  return changeSettings(file, (settings) => withoutEntries(settings, lists, file.path));
}

export function callHooksIn(settings: Fields): InstalledHook[] {
  return ownEntries(settings, CALL_LIST).map((entry) => {
    const { command, timeout, onFailure } = entry.hook;
    const faults = faultsOf(entry);
    if (onFailure !== "block") faults.push(`lacks "onFailure": "block"`);
    return { command, timeoutSeconds: Number(timeout ?? USUAL_TIMEOUT_SECONDS), faults };
  });
}
