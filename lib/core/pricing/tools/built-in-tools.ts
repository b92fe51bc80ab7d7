// The built-in tools of Claude Code and OpenHands. Each agent has a table of its own, since anyone
// else's tool of the same name may do anything.
import { quoteWord } from "@/lib/core/base/shell-words";
import { type Effect, effect, unknown } from "../effect";
import type { Place } from "../price";
import { priceCommand } from "../price-command";
import { asEffect, gateFilesIn, onFile, onText, onUrl, revisionsIn, unreadable } from "./effects";
import type { Arguments } from "./tool-call";

type Pricer = (input: Arguments, place: Place) => Effect[];

const conversation: Pricer = () => [
  effect("read", "none", {
    why: "It touches only the conversation, or starts work that is itself governed.",
  }),
];
const outboundRead: Pricer = () => [effect("query")];
const visit: Pricer = ({ url }, place) => onUrl(url, place);
const shell: Pricer = ({ command }, place) => [
  typeof command === "string" ? asEffect(priceCommand(command, place)) : unreadable(),
];
const file =
  (access: Parameters<typeof onFile>[0]): Pricer =>
  (input, place) => {
    // Every spelling that is there counts, since which of them the tool reads is not known.
    const paths = ["file_path", "notebook_path", "filePath", "path", "dir_path"].flatMap(
      (key) => input[key] ?? [],
    );
    return (
      paths.length === 0 && (access === "read" || access === "search")
        ? ["."]
        : paths.length === 0
          ? [null]
          : paths
    ).map((path) => onFile(access, path, place, revisionsIn(input)));
  };
const opaque =
  (why: string): Pricer =>
  (input, place) => [unknown("unknown_tool", why), ...gateFilesIn(input, "edit", place)];

export const unknownTool = opaque("Holdpoint does not know what this tool does.");

const terminal: Pricer = (input, place) => {
  const { command, is_input } = input;
  if (!is_input || typeof command !== "string") return shell(input, place);
  // These two are how the agent waits for a program and stops it.
  if (command === "") {
    return [effect("read", "none", { why: "It only reads more of a running program's output." })];
  }
  if (command === "C-c") {
    return [
      effect("run", "none", {
        why: "It interrupts the program that the agent started.",
        confined: place.project !== null,
      }),
    ];
  }
  return [
    unknown(
      "unknown_input",
      "It types into a running program, and what that does with it cannot be known.",
    ),
    ...shell(input, place),
  ];
};

const editor: Pricer = (input, place) => {
  const access =
    input.command === "view"
      ? "read"
      : input.command === "create"
        ? "write"
        : ["str_replace", "insert", "undo_edit"].some((name) => name === input.command)
          ? "edit"
          : null;
  return access
    ? [onFile(access, input.path, place, revisionsIn(input))]
    : unknownTool(input, place);
};

const patch: Pricer = ({ patch: text }, place) => {
  if (typeof text !== "string") return [unreadable()];
  const changes = [
    ...text.matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm),
  ];
  if (changes.length === 0) return [unreadable()];
  return changes.map(([, change, path = ""]) =>
    change === "Delete File"
      ? onText(`rm -- ${quoteWord(path.trim())}`, place)
      : onFile(change === "Update File" ? "edit" : "write", path.trim(), place),
  );
};

type Table = [names: string, Pricer][];

/** Agent frameworks have taken over this one name, and mean a shell by it. */
const EVERY_AGENT: Table = [["Bash", shell]];

const CLAUDE_CODE: Table = [
  ["Monitor", (input, place) => (input.command === undefined ? outboundRead : shell)(input, place)],
  ["Read NotebookRead Glob LS LSP", file("read")],
  ["Grep", file("search")],
  ["Write", file("write")],
  ["Edit MultiEdit NotebookEdit", file("edit")],
  ["WebFetch", visit],
  ["WebSearch", outboundRead],
  [
    "ListMcpResourcesTool ReadMcpResourceTool",
    (input, place) => [effect("read"), ...gateFilesIn(input, "read", place)],
  ],
  [
    `AskUserQuestion BashOutput CronCreate CronDelete CronList EndConversation EnterPlanMode ExitPlanMode KillShell ListAgents ReportFindings ScheduleWakeup SendFeedback
     SendMessage Skill SubagentHandback TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers Workflow`,
    conversation,
  ],
  [
    "Agent Task",
    (input, place) =>
      (input.isolation === "remote"
        ? opaque("It starts an agent on another machine, where this hook does not run.")
        : conversation)(input, place),
  ],
  [
    "RemoteTrigger",
    (input, place) =>
      (input.action === "list" || input.action === "get"
        ? outboundRead
        : opaque("It sets up or starts work on another machine, where this hook does not run."))(
        input,
        place,
      ),
  ],
  [
    "EnterWorktree",
    (_input, { project }) => [
      effect("create", "none", {
        why: "It makes a git work tree, or moves into one.",
        confined: project !== null,
      }),
    ],
  ],
  [
    "ExitWorktree",
    (input, place) =>
      input.discard_changes
        ? [
            effect("destroy", "git_worktree_remove", {
              why: "It removes a work tree with its unsaved changes.",
              confined: place.project !== null,
            }),
          ]
        : conversation(input, place),
  ],
  [
    "Artifact PushNotification SendUserFile ShareOnboardingGuide",
    (input, place) => [
      effect("send", "none", { why: "It sends a file or a message to the user's own account." }),
      ...gateFilesIn(input, "read", place),
    ],
  ],
  [
    "PowerShell",
    (input, place) => [
      unknown("unknown_tool", "Holdpoint does not read PowerShell."),
      ...shell(input, place).filter(({ holdReason }) => holdReason !== null),
    ],
  ],
];

const OPENHANDS: Table = [
  ["terminal execute_bash", terminal],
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
  ["task delegate", opaque("It starts a sub-agent, which OpenHands runs without this hook.")],
];

const TABLES = new Map([
  ["claude-code", CLAUDE_CODE],
  ["openhands", OPENHANDS],
]);

/** The pricer of a tool that is built into the agent with this namespace. */
export function builtInPricer(namespace: string, tool: string): Pricer | undefined {
  return pricerIn([...EVERY_AGENT, ...(TABLES.get(namespace) ?? [])], tool);
}

/** The pricer that a `toolMap` means by a name, which may be any agent's. */
export function mappedPricer(tool: string): Pricer | undefined {
  return pricerIn([EVERY_AGENT, ...TABLES.values()].flat(), tool);
}

function pricerIn(table: Table, tool: string): Pricer | undefined {
  return table.find(([names]) => names.split(/\s+/).includes(tool))?.[1];
}
