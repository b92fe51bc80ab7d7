import { OperatorError } from "@/lib/core/base/errors";
import { membersOf } from "@/lib/core/protocol/json-members";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Ending,
  Fields,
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
import { PLUGIN_MARK, pluginText, readPlugin } from "./opencode-plugin";
import { endingByExit, toolUseId } from "./shared/endings";
import { hasFlagAmong } from "./shared/flags";
import { asMcpName } from "./shared/joined-mcp-name";
import { readToolEvent } from "./shared/tool-event";

const TITLE = "OpenCode";
const PLUGIN = "holdpoint.js";
const PROJECT_FILE = `.opencode/plugins/${PLUGIN}`;
const MANAGED_FOLDERS = ["/etc/opencode", "/Library/Application Support/opencode"];
const MANAGED_FILES = MANAGED_FOLDERS.map((folder) => `${folder}/${PLUGIN}`);
const LISTING = `"plugin": ["./${PLUGIN}"]`;

export const openCode: AgentAdapter<"opencode"> = {
  name: "opencode",
  title: TITLE,
  hook: {
    readCall,
    readRequest: ({ prompt }) => (typeof prompt === "string" ? prompt : null),
    answer,
    whileHeld: { progress: (line) => `${JSON.stringify({ notice: line })}\n` },
    blocksOnTimeout: true,
  },
  results: {
    isAfter: (event) => event.hook_event_name === "tool.execute.after",
    ids: { of: toolUseId, essence },
    readEnding,
    isInstalledIn: (file) => isWrittenSo(file, true),
  },
  settings: {
    userFile,
    projectFiles: [PROJECT_FILE],
    managedFiles: MANAGED_FILES,
    fleetAdvice:
      `Save this as ${MANAGED_FILES.join(" on Linux, or ")} on macOS, ` +
      `and add ${LISTING} to the opencode.json beside it. --pure still switches it off.`,
    install,
    uninstall: (file) => (isOurs(file) ? "" : file.text),
    hooksIn,
    activeHooks,
    examine,
  },
  // Other plugins, custom tools and MCP servers are guarded for every agent, in agent-tools.ts.
  protects: {
    files: [
      PROJECT_FILE,
      `.config/opencode/plugins/${PLUGIN}`,
      "etc/opencode",
      "application support/opencode",
    ],
    folders: [".opencode", ".opencode/plugins", ".config/opencode", ".config/opencode/plugins"],
    hookSwitches: [
      "OPENCODE_PURE",
      "OPENCODE_CONFIG",
      "OPENCODE_CONFIG_CONTENT",
      "OPENCODE_CONFIG_DIR",
      "OPENCODE_DISABLE_PROJECT_CONFIG",
      "OPENCODE_TEST_HOME",
      "OPENCODE_TEST_MANAGED_CONFIG_DIR",
    ],
  },
  tools: { shell: "bash", table: toolTable },
  program: { names: ["opencode", "opencode-ai"], mayLeaveHook },
  choices: [{ id: "opencode", label: TITLE }],
};

// The event, which our plugin makes, and its answer

function readCall(event: Fields, machine: Machine): HookCall {
  const call = readToolEvent(event, TITLE, { eventNames: ["tool.execute.before"] });
  const { tool, input, cwd = "." } = call;
  // Outside a repository, OpenCode takes the root for its work tree.
  const { worktree, servers } = event;
  const project = typeof worktree === "string" && worktree !== "/" ? worktree : cwd;
  if (tool === "bash" && typeof input.workdir === "string") {
    return { ...call, project, cwd: machine.resolve(cwd, input.workdir) };
  }
  if (tool === "apply_patch") {
    const { patchText, ...rest } = input;
    return { ...call, project, input: { ...rest, patch: patchText } };
  }
  const names = Array.isArray(servers) ? servers.map(String) : [];
  return { ...call, project, tool: asMcpName(tool, names, "_") };
}

/** Only a person's approval of a call that they were shown whole answers OpenCode's own prompt. */
function answer({ mayRun, line, approval, isShown }: Verdict): string {
  const notice = isShown ? line : undefined;
  const isApproved = approval === "whole";
  const fields = mayRun ? { mayRun, isApproved, notice } : { mayRun, reason: line };
  return `${JSON.stringify(fields)}\n`;
}

function essence({ tool, input }: HookCall): unknown {
  return [tool, tool === "bash" ? [input.command, input.workdir] : input];
}

/** A tool that throws has no such event. */
function readEnding(event: Fields, { tool }: HookCall): Ending {
  const { output, content, metadata, isError } = membersOf(event.tool_response);
  const { exit, background } = membersOf(metadata);
  if (tool === "bash") return endingByExit(exit, output);
  if (background === true) return { status: "unknown" };
  return { status: isError === true ? "failed" : "succeeded", output: output ?? content };
}

// The plugin's file

function userFile({ home, variables }: User): string {
  return `${variables.XDG_CONFIG_HOME || `${home}/.config`}/opencode/plugins/${PLUGIN}`;
}

function isOurs({ text }: SettingsFile): boolean {
  return text.includes(PLUGIN_MARK) || / hook opencode\b/.test(readPlugin(text).command);
}

function install(file: SettingsFile, { command, timeoutSeconds }: NewHook): string {
  if (file.text.trim() === "" || isOurs(file)) return pluginText(command, timeoutSeconds);
  throw new OperatorError(
    `${file.path} is not Holdpoint's plugin. Rename or remove it, and try again.`,
  );
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  if (!isOurs(file)) return [];
  const { command, timeoutSeconds } = readPlugin(file.text);
  const isIntact = isWrittenSo(file, true) || isWrittenSo(file, false);
  const changed = `is not as this version writes it, and ${TITLE} skips a plugin that fails to load`;
  return [{ command, timeoutSeconds, faults: isIntact ? [] : [changed] }];
}

function isWrittenSo({ text }: SettingsFile, reports: boolean): boolean {
  const { command, timeoutSeconds } = readPlugin(text);
  return text.replaceAll("\r\n", "\n") === pluginText(command, timeoutSeconds, reports);
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  return [...MANAGED_FILES, userFile(machine), machine.resolve(folder, PROJECT_FILE)]
    .filter((path) => machine.exists(path) && whySkipped(path, machine) === null)
    .flatMap((path) => hooksIn(machine.read(path)));
}

function examine({ hookFiles }: FoundSettings, machine: Machine): Findings {
  const problems = hookFiles.flatMap((path) => whySkipped(path, machine) ?? []);
  if (hookFiles.length > 1) {
    problems.push(`${TITLE} loads each of ${hookFiles.join(", ")}, and so asks twice. Keep one.`);
  }
  return { problems, note: `With --pure, ${TITLE} loads no plugin, and is not governed.` };
}

function whySkipped(path: string, machine: Machine): string | null {
  const isOn = (name: string): boolean =>
    /^(1|true|yes|on|y)$/i.test(machine.variables[name] ?? "");
  const isManaged = MANAGED_FILES.includes(path);
  const isProjects = !isManaged && path !== userFile(machine);
  const switches = ["OPENCODE_PURE", ...(isProjects ? ["OPENCODE_DISABLE_PROJECT_CONFIG"] : [])];
  const name = switches.find(isOn);
  if (name) return `${name} is set, so ${TITLE} does not load ${path}. Unset it.`;
  if (!isManaged) return null;
  const isListed = ["opencode.json", "opencode.jsonc"].some((config) =>
    machine.read(machine.resolve(path, "..", config)).text.includes(`/${PLUGIN}"`),
  );
  return isListed ? null : `${TITLE} loads ${path} only if the opencode.json there has ${LISTING}.`;
}

// The tools

function toolTable(pricers: Pricers): ToolTable {
  const { conversation, file, readResource, outboundRead, patch, shell, visit } = pricers;
  const edit: Pricer = (input, place) =>
    file(input.oldString === "" ? "write" : "edit")(input, place);
  return [
    ["bash", shell],
    ["read glob lsp", file("read")],
    ["grep", file("search")],
    ["write", file("write")],
    ["edit", edit],
    ["apply_patch", patch],
    ["webfetch", visit],
    ["websearch", outboundRead],
    ["list_mcp_resources list_mcp_resource_templates read_mcp_resource", readResource],
    // The plugin sees a sub-agent's calls too. `invalid` only reports a malformed call.
    ["task skill todowrite question plan_exit invalid", conversation],
  ];
}

// The program, when another agent starts it

/**
 * A project's path starts it in another folder. The server's API runs commands unhooked, as does a
 * slash command with the shell lines in its arguments.
 */
function mayLeaveHook(args: string[]): boolean {
  const isPath = (arg: string, at: number): boolean =>
    /^[.~/]/.test(arg) || (at === 0 && /^[^-].*\//.test(arg));
  const leaves = (arg: string, at: number): boolean =>
    isPath(arg, at) || among("serve web attach acp debug plugin plug", arg);
  // Flags may come before a subcommand or a path, but all that follows `run` is a message.
  if (args[0] !== "run" && args.some(leaves)) return true;
  return hasFlagAmong("--pure --attach --dir --port --hostname --mdns --command", args);
}
