import { membersOf } from "@/lib/core/protocol/json-members";
import { effect } from "../pricing/effect";
import { hasPlaceholder } from "../pricing/placeholders";
import { has, readOptions, valuesOf } from "../pricing/shell/options";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Ending,
  Fields,
  HookCall,
  Machine,
  Pricer,
  Pricers,
  ToolTable,
  Verdict,
} from "./adapter";
import { codexSettings, CONFIG_FILE, HOOKS_FILE, reportsResults } from "./codex-settings";
import { readRequest } from "./codex-transcript";
import { callOutput, permissionRequest, sortedEntries } from "./shared/call-and-prompt";
import { endingByExit, toolUseId } from "./shared/endings";
import { withoutKey } from "./shared/json-settings";
import { readToolEvent } from "./shared/tool-event";

const TITLE = "Codex";

export const codex: AgentAdapter<"codex"> = {
  name: "codex",
  title: TITLE,
  hook: {
    readCall,
    readRequest,
    answer,
    whileHeld: { isKilledOutright: true },
    // Codex asks before a call leaves its sandbox.
    ownPrompt: permissionRequest(identify),
  },
  results: {
    isAfter: (event) => event.hook_event_name === "PostToolUse",
    ids: { of: idOf, essence },
    readEnding,
    isInstalledIn: reportsResults,
  },
  settings: codexSettings,
  protects: {
    files: [HOOKS_FILE, CONFIG_FILE, "etc/codex"],
    folders: [".codex"],
    folderVariable: { name: "CODEX_HOME", usual: ".codex" },
  },
  tools: { shell: "Bash", table: toolTable },
  program: {
    names: ["codex"],
    file: /\/@openai\/codex\/bin\/codex\.js$/,
    wrappedAs: "codex",
    mayLeaveHook,
  },
  choices: [{ id: "codex", label: TITLE }],
};

// The event and its answer

const REMOTE_REASON = "It acts on another machine, whose files Holdpoint cannot see.";

function readCall(event: Fields, machine: Machine): HookCall {
  const call = readToolEvent(event, TITLE);
  // Everywhere else in Holdpoint, a `command` is something that a shell runs.
  const { command, ...rest } = call.input;
  return {
    ...call,
    input: call.tool === "apply_patch" ? { ...rest, patch: command } : call.input,
    project: projectOf(machine),
    holdReason: event.tool_target_is_remote === true ? REMOTE_REASON : undefined,
    ...patchTwin(event, call),
  };
}

/** The event's folder is the model's choice. The hook's own is the one that Codex was started in. */
function projectOf(machine: Machine): string {
  const folder = machine.resolve();
  const repository = machine.repositoryOf(folder) ?? folder;
  const holdsHome = `${machine.realPath(machine.home)}/`.startsWith(`${repository}/`);
  return holdsHome ? folder : repository;
}

/** Codex asks about a patch in a here-document twice: as the command, and then as the patch. */
function patchTwin(event: Fields, call: HookCall): Pick<HookCall, "foretells" | "repeats"> {
  const patch = patchIn(call.input.command);
  const { tool_use_id: id, parent_tool_use_id: parent } = event;
  if (patch === null) return {};
  if (call.tool === "Bash" && id) return { foretells: [call.session, id, patch] };
  return call.tool === "apply_patch" && parent ? { repeats: [call.session, parent, patch] } : {};
}

function patchIn(given: unknown): string | null {
  const text = String(given);
  const patch = text.slice(text.indexOf("*** Begin Patch"), text.lastIndexOf("*** End Patch"));
  return patch.startsWith("*** Begin Patch") ? patch : null;
}

/** A refusal's reason is on standard error. No answer here skips Codex's own check. */
function answer({ mayRun, line, isShown }: Verdict): string {
  return mayRun && isShown ? callOutput(line, { additionalContext: line }) : "";
}

/** The prompt about a command adds the model's justification to it, as `description`. */
function identify(event: Fields): unknown[] {
  const { session_id, turn_id, cwd, tool_name, tool_input } = event;
  const given = membersOf(tool_input);
  const input = tool_name === "Bash" ? withoutKey(given, "description") : given;
  return [session_id, turn_id, cwd, tool_name, sortedEntries(input)];
}

// The event after a call

/**
 * Of a command and the patch in its here-document, only the patch has such an event. Its text counts
 * too, so that two patches with one parent are not taken for one that changed.
 */
function idOf(event: Fields): string | undefined {
  const { tool_name: tool, tool_input: input, parent_tool_use_id: parent } = event;
  const patch = patchIn(membersOf(input).command);
  const own = toolUseId(event);
  const sought = tool === "apply_patch" ? parent : tool === "Bash" && own;
  return patch !== null && typeof sought === "string" ? `${sought} ${patch}` : own;
}

function essence({ tool, input }: HookCall): unknown {
  if (tool === "apply_patch") return patchIn(input.patch);
  return tool === "Bash" ? (patchIn(input.command) ?? input.command) : [tool, input];
}

/** A command's event has only what it printed. A patch's starts with Codex's own words. */
function readEnding({ tool_response: output }: Fields, { tool }: HookCall): Ending {
  if (tool === "apply_patch") {
    return endingByExit(/^Exit code: (\d+)\n/.exec(String(output))?.[1], output);
  }
  const { content, isError } = membersOf(output);
  if (!tool.startsWith("mcp__") || content === undefined) return { status: "unknown", output };
  return { status: isError === true ? "failed" : "succeeded", output };
}

// The tools

/** A tool in a namespace reaches the hook with the two names run together. */
function toolTable(pricers: Pricers): ToolTable {
  const {
    conversation,
    file,
    opaque,
    outboundRead,
    patch,
    readResource,
    shellWithUnseenInput,
    visit,
  } = pricers;
  const drawImage: Pricer = (input, place) => [
    effect("fetch"),
    ...[input.referenced_image_paths ?? []].flat().flatMap((path) => file("read")({ path }, place)),
  ];
  // A page is named by its address, or by the id of an earlier result.
  const browse: Pricer = (input, place) => [
    ...outboundRead(input, place),
    ...Object.values(input)
      .flat()
      .map((step) => String(membersOf(step).ref_id))
      .filter((page) => page.includes(":"))
      .flatMap((url) => visit({ url }, place)),
  ];
  return [
    // `write_stdin` calls no hook.
    ["Bash", shellWithUnseenInput],
    ["apply_patch", patch],
    ["view_image", file("read")],
    ["list_mcp_resources list_mcp_resource_templates read_mcp_resource", readResource],
    ["image_genimagegen", drawImage],
    ["webrun", browse],
    [
      `memorieslist memoriesread memoriessearch skillslist skillsread
       list_available_plugins_to_install`,
      () => [effect("read")],
    ],
    ["memoriesadd_ad_hoc_note", () => [effect("create")]],
    ["request_plugin_install", opaque("It asks to install a plugin, whose own code no hook sees.")],
    [
      `update_plan list_agent_models request_user_input request_user_input_async
       send_message_to_user_async message_userrequest_user_input clocksleep clockcurr_time
       create_goal get_goal update_goal get_context_remaining new_context
       spawn_agent collaborationspawn_agent collaborationfollowup_task collaborationsend_message
       collaborationinterrupt_agent collaborationlist_agents collaborationwait_agent
       multi_agent_v1wait_agent multi_agent_v1send_input multi_agent_v1resume_agent
       multi_agent_v1close_agent`,
      conversation,
    ],
  ];
}

// The program, when another agent starts it

/** Each may skip the user's hooks, run others, or run the agent elsewhere. */
const LEAVING_FLAGS = `
  --disable --ignore-user-config -p --profile --dangerously-bypass-hook-trust --trust
  -C --cd --worktree --cloud --remote`;
/** Each takes orders from elsewhere, runs a command of its own, or changes Codex's settings. */
const LEAVING_COMMANDS = `
  app-server exec-server mcp-server remote-control cloud sandbox debug features`;
const VALUED_FLAGS = `
  -c --config -m --model -s --sandbox -a --ask-for-approval -i --image -o --output-last-message
  --output-schema --add-dir --color --enable --local-provider --base --commit --title`;
const HARMLESS_SETTING = /^(model|model_reasoning_\w+|model_verbosity)\s*=/;

function mayLeaveHook(args: string[]): boolean {
  const end = args.indexOf("--");
  const options = readOptions(end < 0 ? args : args.slice(0, end), VALUED_FLAGS);
  const { flags, operands } = options;
  // A word that is known only later may turn out to be a flag.
  const starts = [...flags.map(([name]) => name), ...operands.map((word) => word.slice(0, 3))];
  return (
    has(options, LEAVING_FLAGS) ||
    operands.some((word) => among(LEAVING_COMMANDS, word)) ||
    valuesOf(options, "-c --config").some((setting) => !HARMLESS_SETTING.test(setting)) ||
    starts.some(hasPlaceholder)
  );
}
