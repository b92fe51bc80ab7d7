import { OperatorError } from "@/lib/core/base/errors";
import { membersOf } from "@/lib/core/protocol/json-members";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Fields,
  FileAccess,
  HookCall,
  Machine,
  Pricer,
  Pricers,
  ToolTable,
  Verdict,
} from "./adapter";
import { geminiResults, SHELL } from "./gemini-results";
import { geminiSettings, HOOK_SWITCHES, TITLE } from "./gemini-settings";
import { readRequest } from "./gemini-transcript";
import { hasFlagAmong } from "./shared/flags";
import { readToolEvent } from "./shared/tool-event";

export const gemini: AgentAdapter<"gemini"> = {
  name: "gemini",
  title: TITLE,
  hook: { readCall, readRequest, answer },
  results: geminiResults,
  settings: geminiSettings,
  protects: {
    files: [
      ".gemini/settings.json",
      ".gemini/trustedfolders.json",
      ".gemini/.env",
      ".gemini/extensions",
      ".gemini/policies",
      "etc/gemini-cli/settings.json",
      "application support/geminicli/settings.json",
      "system-defaults.json",
    ],
    folders: [".gemini", "etc/gemini-cli", "application support/geminicli"],
    hookSwitches: HOOK_SWITCHES,
  },
  tools: { shell: SHELL, table: toolTable },
  program: {
    names: ["gemini", "gemini-cli"],
    file: /\/@google\/gemini-cli\/(bundle\/gemini|dist\/index)\.js$/,
    homeVariables: HOOK_SWITCHES,
    mayLeaveHook,
  },
  choices: [{ id: "gemini", label: TITLE }],
};

// The event and its answer

function readCall(event: Fields, machine: Machine): HookCall {
  const call = readToolEvent(event, TITLE, { eventNames: ["BeforeTool"] });
  const { tool, input, cwd: project = "." } = call;
  const inProject = { ...call, project: call.cwd };
  const { server_name: server, tool_name: name } = membersOf(event.mcp_context);
  if (typeof server === "string" && typeof name === "string") {
    return { ...inProject, tool: `mcp__${server}__${name}` };
  }
  // An extension's server may come with no context, and nothing marks where its name ends.
  if (tool.startsWith("mcp_")) {
    return { ...inProject, tool: tool.replace(/^mcp_([^_]*)_?/, "mcp__$1__") };
  }
  if (tool === SHELL && typeof input.dir_path === "string") {
    return { ...inProject, cwd: machine.resolve(project, input.dir_path) };
  }
  if (tool === "replace") requireKnownFile(input, project, machine);
  return inProject;
}

/** Given a relative path that leads nowhere, Gemini CLI edits any one file whose path ends so. */
function requireKnownFile(input: Fields, project: string, machine: Machine): void {
  const { file_path: path, old_string: before } = input;
  if (typeof path !== "string" || path.startsWith("/") || before === "") return;
  if (spellingsOf(path).some((one) => machine.exists(machine.resolve(project, one)))) return;
  throw new OperatorError(
    `There is no ${path} in ${project}, so ${TITLE} would guess which file to edit. ` +
      "Give the file's absolute path.",
  );
}

/**
 * Gemini CLI goes by standard output, and shows standard error if that is empty. A refusal also
 * exits 2, in case a shell's start-up file spoils that output. No answer spares its own prompt.
 */
function answer({ mayRun, line, isShown }: Verdict): string {
  if (!mayRun) return `${JSON.stringify({ decision: "deny", reason: line })}\n`;
  return `${JSON.stringify(isShown ? { systemMessage: line } : {})}\n`;
}

// The tools

function toolTable(pricers: Pricers): ToolTable {
  const { conversation, fileAt, readResource, outboundRead, unknownTool, visit } = pricers;

  const onPaths =
    (access: FileAccess, paths: unknown[]): Pricer =>
    (input, place) =>
      paths
        .flatMap((path): unknown[] => (typeof path === "string" ? spellingsOf(path) : [path]))
        .flatMap((path) => fileAt("path", access)({ ...input, path }, place));
  const onFile =
    (access: FileAccess): Pricer =>
    (input, place) =>
      onPaths(access, [input.file_path])(input, place);
  const onFolder =
    (access: FileAccess): Pricer =>
    (input, place) =>
      onPaths(access, [input.dir_path || "."])(input, place);
  const readMany: Pricer = (input, place) => {
    const { include } = input;
    if (!Array.isArray(include) || include.length === 0) return unknownTool(input, place);
    return onPaths("search", include)(input, place);
  };
  // The addresses stand among the words of a prompt.
  const fetch: Pricer = (input, place) => {
    const urls = [input.url, input.prompt].join(" ").match(/\b[a-z]{1,10}:\/\/\S+/gi);
    return urls?.flatMap((url) => visit({ url }, place)) ?? outboundRead(input, place);
  };

  return [
    ["read_file", onFile("read")],
    ["list_directory glob", onFolder("read")],
    ["grep_search search_file_content", onFolder("search")],
    ["read_many_files", readMany],
    ["write_file", onFile("write")],
    ["replace", (input, place) => onFile(input.old_string === "" ? "write" : "edit")(input, place)],
    [SHELL, pricers.shell],
    ["web_fetch", fetch],
    ["google_web_search", outboundRead],
    ["list_mcp_resources read_mcp_resource", readResource],
    [
      `activate_skill ask_user complete_task enter_plan_mode exit_plan_mode get_internal_docs
       invoke_agent list_background_processes read_background_output update_topic write_todos
       tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks
       tracker_update_task tracker_visualize`,
      conversation,
    ],
  ];
}

/** Gemini CLI may drop a path's NULs and its leading `@`, and decode it as a URL. Each counts. */
function spellingsOf(path: string): string[] {
  const clean = path.replaceAll("\0", "");
  const plain = [clean, clean.replace(/^@[\\/]*/, ""), clean.replace(/^file:\/\//, "")];
  const decoded = plain.map((one) => one.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent));
  return [...new Set([...plain, ...decoded])].filter((one) => one !== "" || one === path);
}

// The program, when another agent starts it

/** A work tree has settings of its own, and an extension or a migration brings hooks and servers. */
function mayLeaveHook(args: string[]): boolean {
  // Flags may come before a subcommand.
  const at = args.findIndex((arg) => among("extension extensions hook hooks", arg));
  if (at >= 0 && !among("list --help -h", args[at + 1] ?? "")) return true;
  return hasFlagAmong("--worktree", args) || args.some((arg) => /^-[a-z]*w/.test(arg));
}
