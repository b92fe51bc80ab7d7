import { asciiJson } from "@/lib/core/protocol/exact-json";
import { isRecord, membersOf } from "@/lib/core/protocol/json-members";
import { effect, unknown } from "../pricing/effect";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Ending,
  Fields,
  FileAccess,
  Findings,
  FoundSettings,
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
import { afterHook, hasAfterHooks } from "./shared/after-line";
import { endingByExit } from "./shared/endings";
import {
  blockingOnFailure,
  disablesHooks,
  faultsOf,
  hooksDisabledProblem,
  ownEntries,
  withEntry,
  withoutEntries,
} from "./shared/hook-lists";
import { changeSettings, parseSettings, withoutKey } from "./shared/json-settings";
import { readToolEvent } from "./shared/tool-event";

const TITLE = "OpenHands";
const HOOKS_FILE = ".openhands/hooks.json";
const EVENT_NAMES = ["PreToolUse", "pre_tool_use"];
const AFTER_NAMES = ["PostToolUse", "post_tool_use"];
/** What a hook gets when its entry names no timeout. */
const USUAL_TIMEOUT_SECONDS = 60;

export const openHands: AgentAdapter<"openhands"> = {
  name: "openhands",
  title: TITLE,
  hook: {
    readCall,
    answer,
    errorLine: inAscii,
    hasLastingShell: true,
  },
  results: {
    isAfter: (event) => AFTER_NAMES.includes(String(event.event_type)),
    ids: null,
    readEnding,
    isInstalledIn,
  },
  settings: {
    userFile,
    projectFiles: [HOOKS_FILE],
    managedFiles: [],
    readsOneFile: true,
    moreFiles: agentServerFiles,
    fleetAdvice:
      `${TITLE} has no managed settings: put this in ${HOOKS_FILE} of each workspace, ` +
      "and for its terminal command also of each home folder.",
    install,
    uninstall,
    hooksIn,
    activeHooks,
    examine,
  },
  protects: { files: [HOOKS_FILE], folders: [".openhands"] },
  tools: { shell: "terminal", table: toolTable, unwrapMcp },
  program: {
    names: ["openhands"],
    homeVariables: ["OH_PERSISTENCE_DIR"],
    // These subcommands run the agent in a container or in the cloud.
    mayLeaveHook: ([subcommand = ""]) => among("serve cloud", subcommand),
  },
  choices: [
    { id: "openhands", label: "OpenHands in a terminal" },
    {
      id: "openhands-server",
      label: "OpenHands’s agent server",
      isPerWorkspace: true,
      containerNote: "OpenHands’s web app works this way: for it, choose the agent server above.",
    },
  ],
};

// The event

function readCall(event: Fields, { variables }: Machine): HookCall {
  const call = readToolEvent(event, TITLE, {
    eventKey: "event_type",
    eventNames: EVENT_NAMES,
    folderKey: "working_dir",
  });
  return { ...call, project: variables.OPENHANDS_PROJECT_DIR, resetsShell: !!call.input.reset };
}

// OpenHands decodes a hook's output by the locale, and runs the call if that fails, whatever the
// exit code. So all output is ASCII, and any other text travels as JSON, which OpenHands prefers.

function answer({ mayRun, line }: Verdict): string {
  return mayRun || inAscii(line) === line ? "" : asciiJson({ decision: "deny", reason: line });
}

function inAscii(line: string): string {
  return line.replace(/[“”]/g, '"').replace(/[^ -~]/g, "?");
}

/** An action that a hook blocks has no such event. */
function readEnding(event: Fields, { tool }: HookCall): Ending {
  const { content, is_error: isError, exit_code: code } = membersOf(event.tool_response);
  const output = Array.isArray(content)
    ? content.map((part) => membersOf(part).text).join("")
    : undefined;
  if (isError === true) return { status: "failed", output, mayNotHaveRun: true };
  // -1 is for a command that is still running.
  if (among("terminal execute_bash", tool)) return endingByExit(code === -1 ? null : code, output);
  return { status: isError === false ? "succeeded" : "unknown", output };
}

// The settings

function userFile({ home }: User): string {
  return `${home}/${HOOKS_FILE}`;
}

function install(file: SettingsFile, hook: NewHook): string {
  const entry = { type: "command", command: blockingOnFailure(hook), timeout: hook.timeoutSeconds };
  const after = afterHook("openhands", hook);
  return changeSettings(file, (settings) => {
    const governing = withEntry(settings, listKeys(settings), entry, file.path);
    return withEntry(governing, listKeys(settings, AFTER_NAMES), after, file.path);
  });
}

function uninstall(file: SettingsFile): string {
  return changeSettings(file, (settings) =>
    withoutEntries(settings, [listKeys(settings), listKeys(settings, AFTER_NAMES)], file.path),
  );
}

function isInstalledIn(file: SettingsFile): boolean {
  const settings = parseSettings(file);
  return hasAfterHooks(settings, [listKeys(settings, AFTER_NAMES)]);
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  const settings = parseSettings(file);
  return ownEntries(settings, listKeys(settings)).map((entry) => ({
    command: entry.hook.command,
    timeoutSeconds: Number(entry.hook.timeout ?? USUAL_TIMEOUT_SECONDS),
    faults: faultsOf(entry),
  }));
}

/**
 * OpenHands also takes Claude Code's spelling. It then ignores what stands beside `hooks`, and
 * refuses an event that is spelt both ways.
 */
function listKeys(settings: Fields, names: string[] = EVENT_NAMES): string[] {
  const [wrapped = "", bare = ""] = names;
  const isWrapped = "hooks" in settings;
  const events = membersOf(isWrapped ? settings.hooks : settings);
  const spelling = names.find((name) => name in events);
  return isWrapped ? ["hooks", spelling ?? wrapped] : [spelling ?? bare];
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  const paths = [machine.resolve(folder, HOOKS_FILE), userFile(machine)];
  const first = paths.find((path) => machine.exists(path));
  return first === undefined ? [] : hooksIn(machine.read(first));
}

function examine({ files, hookFiles }: FoundSettings, machine: Machine): Findings {
  const problems = files
    .filter((file) => disablesHooks(parseSettings(file)))
    .map(({ path }) => hooksDisabledProblem(path, TITLE));
  if (hookFiles.length === 0) return { problems };

  const connect = "Run connect --agent openhands --project";
  if (workspaceFiles(machine).some((path) => hookFiles.includes(path))) {
    const fact = `The agent server reads the hook only where its workspace is ${machine.resolve()}`;
    return { problems, note: `${fact}. ${connect} in each other workspace.` };
  }
  const why = `it reads only its workspace's hooks.json. ${connect} in the workspace folder.`;
  if (!hasAgentServer(machine)) {
    return { problems, note: `This governs the openhands command, but no agent server: ${why}` };
  }
  const ungoverned = `OpenHands's agent server is installed here, and is not governed: ${why}`;
  return { problems: [...problems, ungoverned] };
}

// The agent server, which is what runs in OpenHands's containers, never reads the user's
// hooks.json. It reads only the one in a conversation's workspace.

const SERVER_PROGRAMS = ["agent-server", "openhands-agent-server"];
/** Where OpenHands's two kinds of image keep the program. */
const IMAGE_FOLDERS = ["/usr/local/bin", "/agent-server/.venv/bin"];

function agentServerFiles(machine: Machine): string[] {
  return hasAgentServer(machine) ? workspaceFiles(machine) : [];
}

function hasAgentServer(machine: Machine): boolean {
  const folders = [...(machine.variables.PATH ?? "").split(":"), ...IMAGE_FOLDERS];
  return folders.some((folder) =>
    SERVER_PROGRAMS.some((name) => machine.exists(machine.resolve(folder, name))),
  );
}

/** This folder's hooks.json. None at the root and at home, where a container's shell starts. */
function workspaceFiles(machine: Machine): string[] {
  const folder = machine.resolve();
  const isWorkspace = folder !== machine.resolve("..") && folder !== machine.realPath(machine.home);
  return isWorkspace ? [machine.resolve(HOOKS_FILE)] : [];
}

// The tools

const EDITOR_OPERATIONS = new Map<unknown, FileAccess>([
  ["view", "read"],
  ["create", "write"],
  ["str_replace", "edit"],
  ["insert", "edit"],
  ["undo_edit", "edit"],
]);

function toolTable(pricers: Pricers): ToolTable {
  const {
    conversation,
    file,
    fileAt,
    gateFilesRead,
    opaque,
    outboundRead,
    patch,
    shell,
    unknownTool,
    visit,
  } = pricers;
  const editor: Pricer = (input, place) => {
    const access = EDITOR_OPERATIONS.get(input.command);
    return access ? fileAt("path", access)(input, place) : unknownTool(input, place);
  };
  const ownRecords =
    (why: string): Pricer =>
    () => [effect("create", "none", { why })];
  return [
    ["terminal execute_bash", terminal(shell)],
    ["glob read_file list_directory", file("read")],
    ["grep", file("search")],
    ["write_file", file("write")],
    ["edit", (input, place) => file(input.old_string === "" ? "write" : "edit")(input, place)],
    ["file_editor planning_file_editor str_replace_editor", editor],
    ["apply_patch", patch],
    ["browser_navigate", visit],
    [
      `browser_get_state browser_get_content browser_get_storage browser_scroll browser_go_back
       browser_list_tabs browser_switch_tab browser_close_tab`,
      outboundRead,
    ],
    [
      "browser_click browser_type browser_set_storage",
      opaque("What a page does with a click or with typed text cannot be known."),
    ],
    ["ask_user finish switch_llm task_tracker think", conversation],
    [
      "invoke_skill",
      opaque("A skill may embed shell lines, which OpenHands runs without this hook."),
    ],
    [
      "inspect_image_with_vision tom_consult",
      (input, place) => [...conversation(input, place), ...gateFilesRead(input, place)],
    ],
    [
      "browser_start_recording browser_stop_recording",
      ownRecords("It records the browser's page in the agent's own files."),
    ],
    ["sleeptime_compute", ownRecords("It indexes past conversations in the agent's own files.")],
    [
      "task delegate workflow",
      opaque("It starts a sub-agent, which OpenHands runs without this hook."),
    ],
  ];
}

function terminal(shell: Pricer): Pricer {
  return (input, place) => {
    const { command, is_input } = input;
    if (!is_input || typeof command !== "string") return shell(input, place);
    // These two are how the agent waits for a program and stops it.
    if (command === "") {
      return [effect("read", "none", { why: "It only reads more of a running program's output." })];
    }
    if (command === "C-c") {
      const why = "It interrupts the program that the agent started.";
      return [effect("run", "none", { why, confined: place.project !== null })];
    }
    const why = "It types into a running program, and what that does with it cannot be known.";
    return [unknown("unknown_input", why), ...shell(input, place)];
  };
}

/**
 * OpenHands wraps an MCP tool's arguments in `data`. Any tool's arguments can imitate this shape, so
 * it counts only where unwrapping hides none of them.
 */
function unwrapMcp(tool: string, input: Fields): Fields | null {
  const { kind, data, ...rest } = input;
  if (kind !== "MCPToolAction") return null;
  const besides = Object.keys(rest);
  if (tool.startsWith("mcp__") && besides.length > 0) return null;
  if (typeof data === "object" && data !== null && besides.some((key) => key in data)) return null;
  return isRecord(data) ? { ...withoutKey(input, "data"), ...data } : input;
}
