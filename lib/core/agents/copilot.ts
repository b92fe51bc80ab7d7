import { membersOf } from "@/lib/core/protocol/json-members";
import { effect, unknown } from "../pricing/effect";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Ending,
  Fields,
  FileAccess,
  HookCall,
  Machine,
  Pricer,
  Pricers,
  ToolTable,
  Verdict,
} from "./adapter";
import {
  copilotSettings,
  OWN_PROJECT_SETTINGS,
  ownFolder,
  PROJECT_FILE,
  readableSettings,
  rootOf,
  TITLE,
} from "./copilot-settings";
import { isCancelled, readRequest, sessionOf } from "./copilot-transcript";
import { endingByExit } from "./shared/endings";
import { hasFlagAmong } from "./shared/flags";
import { hasFlatAfterHooks } from "./shared/flat-hook-lists";
import { asMcpName } from "./shared/joined-mcp-name";
import { parseSettings } from "./shared/json-settings";
import { readToolEvent } from "./shared/tool-event";

export const copilot: AgentAdapter<"copilot"> = {
  name: "copilot",
  title: TITLE,
  caveat:
    "By its manual, VS Code's own chat runs this hook too. " +
    "Holdpoint does not know that chat's tools, and would hold them.",
  hook: {
    readCall,
    readRequest,
    answer,
    whileHeld: {
      isCancelled,
      // Esc leaves no sign until the hook has ended.
      progress: (line) => progress(`${line} To give up, press Ctrl-C, not Esc.`),
    },
    guest: {
      of: "claude-code",
      isCaller,
      // A sub-agent's own, since Claude Code's hook may not be told who started it.
      sessionOf: (event) => String(event.sessionId ?? event.session_id),
    },
  },
  results: {
    isAfter,
    ids: null,
    readEnding,
    isInstalledIn: (file) => hasFlatAfterHooks(parseSettings(file)),
  },
  settings: copilotSettings,
  protects: {
    files: [
      PROJECT_FILE,
      ...OWN_PROJECT_SETTINGS,
      ".github/extensions",
      ".github/lsp.json",
      ".copilot/hooks",
      ".copilot/settings.json",
      ".copilot/config.json",
      ".copilot/lsp-config.json",
      ".copilot/extensions",
      ".copilot/installed-plugins",
      "etc/github-copilot",
    ],
    folders: [".copilot", ".github/hooks", ".github/copilot"],
    skillFolders: [".github/agents", ".copilot/agents"],
    folderVariable: { name: "COPILOT_HOME", usual: ".copilot" },
    hookSwitches: ["COPILOT_CLI_DIST_DIR", "COPILOT_CLI_VERSION"],
  },
  tools: { shell: "bash", table: toolTable },
  program: { names: ["copilot"], mayLeaveHook },
  choices: [{ id: "copilot", label: TITLE }],
};

// The event and its answer

/** A hook in Claude Code's settings is told Claude Code's names, with Copilot's arguments. */
const OWN_NAMES = new Map([
  ["Bash", "bash"],
  ["Read", "view"],
  ["Write", "create"],
  ["Edit", "edit"],
  ["Grep", "grep"],
  ["Glob", "glob"],
  ["WebFetch", "web_fetch"],
  ["WebSearch", "web_search"],
  ["AskUserQuestion", "ask_user"],
  ["TodoWrite", "update_todo"],
  ["Agent", "task"],
  ["Task", "task"],
]);

/** Claude Code inherits the variable when Copilot starts it, but always names its transcript. */
function isCaller(event: Fields, { variables }: Machine): boolean {
  return variables.COPILOT_CLI === "1" && "timestamp" in event && !("transcript_path" in event);
}

function readCall(event: Fields, machine: Machine): HookCall {
  const given = event.toolArgs ?? event.tool_input;
  const name = event.toolName ?? OWN_NAMES.get(String(event.tool_name)) ?? event.tool_name;
  const isPatch = typeof given === "string" && (name === "apply_patch" || name === "edit");
  const inUsualForm = {
    ...event,
    tool_name: isPatch ? "apply_patch" : name,
    tool_input: isPatch ? { patch: given } : given,
    session_id: sessionOf(event),
    agent_type: event.agentType ?? event.agent_type,
  };
  const call = readToolEvent(inUsualForm, TITLE);
  // No built-in tool has a hyphen, so their calls read no settings.
  if (!call.tool.includes("-")) return call;
  return { ...call, tool: asMcpName(call.tool, serversAt(call.cwd ?? ".", machine), "-") };
}

function serversAt(folder: string, machine: Machine): string[] {
  const root = rootOf(folder, machine);
  const paths = [
    `${ownFolder(machine)}/mcp-config.json`,
    machine.resolve(folder, ".mcp.json"),
    machine.resolve(root, ".mcp.json"),
    machine.resolve(root, ".github/mcp.json"),
  ];
  const named = paths.flatMap((path) =>
    Object.keys(membersOf(readableSettings(path, machine).mcpServers)),
  );
  return ["github-mcp-server", ...named];
}

/**
 * Exit 2 denies even if the output cannot be parsed, and the JSON beside it keeps the reason. Only
 * a person's approval of a call that they were shown whole stands in for Copilot's own check.
 */
function answer({ mayRun, line, approval, isShown }: Verdict): string {
  if (!mayRun) {
    return `${JSON.stringify({ permissionDecision: "deny", permissionDecisionReason: line })}\n`;
  }
  if (!isShown) return "";
  const decision = approval === "whole" && { permissionDecision: "allow" };
  return `${progress(line)}${JSON.stringify({ ...decision, additionalContext: line })}\n`;
}

function progress(message: string): string {
  return `${JSON.stringify({ type: "progress", message })}\n`;
}

// The event after a call

/** Only a hook in Claude Code's settings is told the event's name. */
function isAfter({ hook_event_name: name, toolResult, error }: Fields): boolean {
  if (name !== undefined) return among("PostToolUse PostToolUseFailure", String(name));
  return toolResult !== undefined || typeof error === "string";
}

function readEnding(event: Fields, { tool, input }: HookCall): Ending | null {
  // It also has this event for a command that it would not start.
  if (event.error !== undefined) {
    return { status: "failed", output: event.error, mayNotHaveRun: true };
  }
  const result = membersOf(event.toolResult ?? event.tool_result);
  const kind = result.resultType ?? result.result_type;
  const output = result.textResultForLlm ?? result.text_result_for_llm;
  if (kind !== "success") return null;
  if (among("async background", String(input.mode))) return { status: "unknown" };
  if (tool === "write_bash") return { status: "unknown", output };
  if (tool !== "bash") return { status: "succeeded", output };
  // The last line is always Copilot's own.
  const last = /\n<shellId: \S+ completed with exit code (\d+)>$/.exec(String(output));
  return endingByExit(last?.[1], last ? String(output).slice(0, last.index) : undefined);
}

// The tools

/** A statement follows a semicolon or a comment, so the same word within a title does not count. */
const SQL_ON_FILES = /(^|[;/])[\s\uFEFF]*(attach|vacuum)\b|load_extension/im;

function toolTable(pricers: Pricers): ToolTable {
  const { conversation, fileAt, opaque, outboundRead, patch, shell, visit } = pricers;
  const inPaths =
    (access: FileAccess): Pricer =>
    (input, place) => {
      const paths = [input.paths ?? [], input.path ?? []].flat();
      const each = fileAt("path", access);
      return (paths.length > 0 ? paths : ["."]).flatMap((path) => each({ path }, place));
    };
  // Versions before 1.0.62 can type into a running command.
  const typing: Pricer = ({ input }, place) => [
    unknown("unknown_input", "It types into a running program, which may do anything with it."),
    ...shell({ command: String(input).replaceAll("{enter}", "\n") }, place),
  ];
  const stop: Pricer = (_input, place) => {
    const why = "It stops a command that the agent started.";
    return [effect("run", "none", { why, confined: place.project !== null })];
  };
  // The database is the session's own list of things to do, unless a statement names a file.
  const sessionSql: Pricer = (input, place) => {
    const why = "Its SQL may open or write a file outside the session's own database.";
    return (SQL_ON_FILES.test(String(input.query)) ? opaque(why) : conversation)(input, place);
  };
  const extension = opaque("It makes or runs an extension, whose own code no hook sees.");
  const manageExtensions: Pricer = (input, place) =>
    (among("list inspect guide", String(input.operation)) ? conversation : extension)(input, place);
  return [
    ["bash", shell],
    ["write_bash", typing],
    ["stop_bash", stop],
    ["view", fileAt("path", "read")],
    ["create", fileAt("path", "write")],
    ["edit", fileAt("path", "edit")],
    ["apply_patch", patch],
    ["glob", inPaths("read")],
    ["grep rg", inPaths("search")],
    ["web_fetch", visit],
    ["web_search session_store_sql", outboundRead],
    ["sql", sessionSql],
    ["extensions_manage", manageExtensions],
    ["extensions_reload open_canvas invoke_canvas_action", extension],
    [
      `ask_user exit_plan_mode fetch_copilot_cli_documentation list_agents list_bash read_agent
       list_canvas_capabilities manage_schedule read_bash report_intent skill task task_complete
       update_todo write_agent`,
      conversation,
    ],
  ];
}

// The program, when another agent starts it

/** Each moves it to another folder or machine, or gives it programs that no hook sees. */
const LEAVING_FLAGS = `
  -C --config-dir --connect --remote --cloud --environment-host --acp --server --headless
  --plugin-dir --additional-mcp-config --extension-sdk-path --bash-env --trust-folder`;

function mayLeaveHook(args: string[]): boolean {
  const changesSettings = among("config plugin", args[0] ?? "");
  return changesSettings || hasFlagAmong(LEAVING_FLAGS, args);
}
