// Written from Cursor's documentation of its hooks. It has not been run with Cursor.
import { OperatorError } from "@/lib/core/base/errors";
import { quoteWord } from "@/lib/core/base/shell-words";
import { membersOf } from "@/lib/core/protocol/json-members";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Ending,
  Fields,
  HookCall,
  InstalledHook,
  Machine,
  NewHook,
  Pricer,
  Pricers,
  SettingsFile,
  ToolTable,
  User,
  Verdict,
} from "./adapter";
import { AFTER_TIMEOUT_SECONDS, afterLine } from "./shared/after-line";
import { changeCommented, parseCommented } from "./shared/commented-settings";
import { endingByExit, toolUseId } from "./shared/endings";
import { hasFlagAmong } from "./shared/flags";
import {
  hasFlatAfterHooks,
  ownFlatHooks,
  withFlatHooks,
  withoutFlatHooks,
} from "./shared/flat-hook-lists";
import { blockingOnFailure, faultsOf, isOurs } from "./shared/hook-lists";
import { withoutKey } from "./shared/json-settings";
import { readToolEvent } from "./shared/tool-event";

const TITLE = "Cursor";
const SHELL = "Shell";
const HOOKS_FILE = ".cursor/hooks.json";
const MANAGED_FILES = ["/etc/cursor/hooks.json", "/Library/Application Support/Cursor/hooks.json"];
/** Cursor does not say what a hook gets when its entry names no timeout. */
const ASSUMED_TIMEOUT_SECONDS = 30;

const NOT_RUN =
  "This hook follows Cursor’s documentation, but has not been run with Cursor. " +
  "Check that a risky command is held before you rely on it.";

export const cursor: AgentAdapter<"cursor"> = {
  name: "cursor",
  title: TITLE,
  caveat: NOT_RUN,
  hook: {
    readCall,
    answer,
    hasLastingShell: true,
    guest: { of: "claude-code", isCaller: (event) => typeof event.cursor_version === "string" },
  },
  results: {
    isAfter: (event) => among("postToolUse postToolUseFailure", String(event.hook_event_name)),
    // Its documentation does not promise the same input in both events, but for a command.
    ids: { of: toolUseId, essence: ({ tool, input }) => (tool === SHELL ? input.command : null) },
    readEnding,
    isInstalledIn: (file) => hasFlatAfterHooks(parseCommented(file)),
  },
  settings: {
    userFile,
    projectFiles: [HOOKS_FILE],
    managedFiles: MANAGED_FILES,
    fleetAdvice: `Merge this into ${MANAGED_FILES.join(" on Linux, or ")} on macOS. ${NOT_RUN}`,
    install,
    uninstall: (file) => changeCommented(file, (settings) => withoutFlatHooks(settings, file.path)),
    hooksIn,
    activeHooks,
    examine: () => ({ problems: [], note: NOT_RUN }),
  },
  protects: {
    files: [HOOKS_FILE, "etc/cursor/hooks.json", "application support/cursor/hooks.json"],
    folders: [".cursor", "etc/cursor", "application support/cursor"],
    hookSwitches: ["CURSOR_CONFIG_DIR"],
  },
  tools: { shell: SHELL, table: toolTable },
  program: { names: ["cursor-agent"], homeVariables: ["CURSOR_CONFIG_DIR"], mayLeaveHook },
  choices: [{ id: "cursor", label: `${TITLE} (untested)` }],
};

// The event and its answer

function readCall(event: Fields, machine: Machine): HookCall {
  const usual = {
    ...event,
    session_id: event.conversation_id || event.session_id,
    tool_input: argumentsIn(event),
  };
  const call = readToolEvent(usual, TITLE, { eventNames: ["preToolUse"] });
  // The hook's own folder says nothing: a user's hook starts in ~/.cursor.
  const roots = [event.workspace_roots].flat().filter((root) => typeof root === "string");
  const cwd = call.cwd ?? roots[0] ?? machine.home;
  const project = roots.find((root) => `${cwd}/`.startsWith(`${root}/`)) ?? roots[0];
  const placed = { ...call, cwd, project };
  // Cursor does not name the server.
  if (call.tool.startsWith("MCP:")) {
    return { ...placed, tool: `mcp__cursor__${call.tool.slice(4)}` };
  }
  if (call.tool !== SHELL) return placed;

  // The portal takes `cwd` among the arguments for the folder, and Cursor may leave it empty.
  const folder = call.input.working_directory || call.input.cwd;
  return {
    ...placed,
    cwd: folder ? (project ?? cwd) : cwd,
    input: withoutKey(call.input, "cwd"),
    shellFolder: typeof folder === "string" && folder ? machine.resolve(cwd, folder) : undefined,
  };
}

/** An MCP tool's arguments may come as JSON in a string. */
function argumentsIn({ tool_input: input }: Fields): unknown {
  if (typeof input !== "string") return input;
  try {
    return JSON.parse(input);
  } catch {
    throw new OperatorError("The hook's input has a tool_input that is not JSON.");
  }
}

/** Cursor takes silence for a failure, so every answer names a permission. */
function answer({ mayRun, line, isShown }: Verdict): string {
  const messages = isShown ? { user_message: line, agent_message: line } : {};
  return `${JSON.stringify({ permission: mayRun ? "allow" : "deny", ...messages })}\n`;
}

// The event after a call

function readEnding(event: Fields, { tool }: HookCall): Ending | null {
  const { failure_type: failure, tool_output: output, duration: durationMs } = event;
  if (event.hook_event_name === "postToolUseFailure") {
    if (failure === "permission_denied") return null;
    const status = event.is_interrupt === true || failure === "timeout" ? "interrupted" : "failed";
    return { status, durationMs, output: event.error_message, mayNotHaveRun: true };
  }
  if (tool !== SHELL) return { status: "succeeded", durationMs, output };
  return { ...endingByExit(exitCodeIn(output), output), durationMs };
}

/** A command's output is wrapped in JSON of Cursor's own. */
function exitCodeIn(output: unknown): unknown {
  try {
    return membersOf(JSON.parse(String(output))).exitCode;
  } catch {
    return undefined;
  }
}

// The settings

function userFile({ home }: User): string {
  return `${home}/${HOOKS_FILE}`;
}

function install(file: SettingsFile, hook: NewHook): string {
  const entry = {
    command: blockingOnFailure(hook),
    timeout: hook.timeoutSeconds,
    failClosed: true,
  };
  const after = { command: afterLine("cursor", hook), timeout: AFTER_TIMEOUT_SECONDS };
  return changeCommented(file, (settings) =>
    withFlatHooks({ version: 1, ...settings }, entry, after, file.path),
  );
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  const settings = parseCommented(file);
  return ownFlatHooks(settings)
    .filter(isOurs)
    .map((hook) => {
      const { command, matcher, failClosed, timeout = ASSUMED_TIMEOUT_SECONDS } = hook;
      const faults = faultsOf({ matcher, hook });
      if (failClosed !== true) faults.push(`lacks "failClosed": true`);
      if (typeof settings.version !== "number") {
        faults.push(`is skipped, since the file lacks "version": 1`);
      }
      return { command, timeoutSeconds: Number(timeout), faults };
    });
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  const paths = [...MANAGED_FILES, machine.resolve(folder, HOOKS_FILE), userFile(machine)];
  return paths.flatMap((path) => hooksIn(machine.read(path)));
}

// The tools

function toolTable(pricers: Pricers): ToolTable {
  const { conversation, file, opaque, outboundRead, shell, unknownTool, visit } = pricers;
  const remove: Pricer = (input, place) => {
    const paths = [input.file_path, input.path].filter((path) => typeof path === "string");
    if (paths.length === 0) return unknownTool(input, place);
    const command = `rm -- ${paths.map(quoteWord).join(" ")}`;
    return shell({ command }, place).map((one) => ({ ...one, span: null }));
  };
  const readResource: Pricer = (input, place) =>
    Object.keys(input).some((key) => /download/i.test(key))
      ? unknownTool(input, place)
      : pricers.readResource(input, place);
  const elsewhere = opaque("It starts an agent on another machine, where this hook does not run.");
  const subAgent: Pricer = (input, place) =>
    (input.environment === "cloud" ? elsewhere : conversation)(input, place);
  return [
    [SHELL, shell],
    ["Read List Glob ReadLints", file("read")],
    ["Grep", file("search")],
    ["Write", file("write")],
    ["StrReplace", file("edit")],
    ["Delete", remove],
    ["Fetch WebFetch", visit],
    ["WebSearch", outboundRead],
    ["ListMcpResources FetchMcpResource", readResource],
    ["Task", subAgent],
    ["TodoWrite AskQuestion", conversation],
  ];
}

// The program, when another agent starts it

/** Each runs the agent in another folder or in the cloud, or loads a plugin with its hooks. */
function mayLeaveHook(args: string[]): boolean {
  // Its `-p` takes no value, so the word after that may be a flag too.
  const others = args.filter((arg) => arg !== "-p");
  return hasFlagAmong("--cloud --background --workspace --worktree --plugin-dir -b -c -w", others);
}
