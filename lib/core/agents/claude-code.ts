import { quoteWord } from "@/lib/core/base/shell-words";
import { isRecord } from "@/lib/core/protocol/json-members";
import { effect, isGrave, unknown } from "../pricing/effect";
import { hasPlaceholder } from "../pricing/placeholders";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
  Fields,
  HookCall,
  Machine,
  Pricer,
  Pricers,
  ToolTable,
  Verdict,
} from "./adapter";
import { deferral } from "./claude-code-defer";
import { claudeCodeResults, QUESTIONS } from "./claude-code-results";
import {
  claudeCodeSettings,
  isSkillShellOff,
  LOCAL_FILE,
  SHARED_FILE,
  SKILL_SHELL_REASON,
  TITLE,
} from "./claude-code-settings";
import { readRequest, readResult } from "./claude-code-transcript";
import { callOutput, permissionRequest, sortedEntries } from "./shared/call-and-prompt";
import { readToolEvent } from "./shared/tool-event";

export const claudeCode: AgentAdapter<"claude-code"> = {
  name: "claude-code",
  title: TITLE,
  hook: {
    readCall,
    readRequest,
    readResult,
    blocksOnTimeout: true,
    deferral,
    answer,
    // After a hook's allow, Claude Code still asks about its protected paths, such as .git, and
    // about whatever matches an `ask` rule.
    ownPrompt: permissionRequest(identify),
  },
  results: claudeCodeResults,
  settings: claudeCodeSettings,
  protects: {
    files: [SHARED_FILE, LOCAL_FILE, ".claude.json", "managed-settings.json", "managed-settings.d"],
    folders: [".claude", "etc/claude-code", "application support/claudecode"],
    telltaleNames: ["settings.local.json"],
    skillFolders: [".claude/skills", ".claude/agents", ".claude/commands"],
    folderVariable: { name: "CLAUDE_CONFIG_DIR", usual: ".claude" },
    hookSwitches: ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"],
  },
  tools: { shell: "Bash", table: toolTable },
  program: {
    names: ["claude", "claude-code"],
    file: /\/@anthropic-ai\/claude-code\/[\w-]+\.c?js$|\/claude\/versions\/[^/]+$/,
    wrappedAs: "claude",
    mayLeaveHook,
  },
  choices: [{ id: "claude-code", label: TITLE }],
};

// The event and its answer

const NOT_SHOWN_WHOLE =
  "The reviewer was not shown all of it, so Claude Code's own permission check still applies.";

function readCall(event: Fields, machine: Machine): HookCall {
  const call = readToolEvent(event, TITLE, { eventNames: ["PreToolUse", "pre_tool_use"] });
  const project = machine.variables.CLAUDE_PROJECT_DIR;
  const mayRunShell =
    call.tool === "Skill" && !isSkillShellOff(project ?? call.cwd ?? ".", machine);
  const id = typeof event.tool_use_id === "string" ? event.tool_use_id : undefined;
  return { ...call, id, project, holdReason: mayRunShell ? SKILL_SHELL_REASON : undefined };
}

/**
 * Only a person's approval of a call that they were shown whole stands in for Claude Code's own
 * permission check. Any other call that may run gets no decision, which leaves that check in place.
 */
function answer({ mayRun, line, approval, isShown }: Verdict): string {
  if (!mayRun) {
    return callOutput(line, { permissionDecision: "deny", permissionDecisionReason: line });
  }
  if (approval === "none") return isShown ? callOutput(line, { additionalContext: line }) : "";
  if (approval === "whole") {
    return callOutput(line, { permissionDecision: "allow", additionalContext: line });
  }
  const explained = `${line} ${NOT_SHOWN_WHOLE}`;
  return callOutput(explained, { additionalContext: explained });
}

function identify(event: Fields): unknown[] | null {
  const { session_id, agent_id, cwd, tool_name, tool_input: input } = event;
  // These tools' prompts ask the developer for an answer, which no reviewer can give.
  if (QUESTIONS.includes(String(tool_name)) || !isRecord(input)) return null;
  return [session_id, agent_id, cwd, tool_name, sortedEntries(input)];
}

// The tools

function toolTable(pricers: Pricers): ToolTable {
  const { conversation, file, gateFilesRead, opaque, outboundRead, shell, visit } = pricers;

  const monitor: Pricer = (input, place) =>
    input.command === undefined ? outboundRead(input, place) : shell(input, place);
  const subAgent: Pricer = (input, place) => {
    if (input.isolation !== "remote") return conversation(input, place);
    const why = "It starts an agent on another machine, where this hook does not run.";
    return opaque(why)(input, place);
  };
  const remoteTrigger: Pricer = (input, place) => {
    if (input.action === "list" || input.action === "get") return outboundRead(input, place);
    const why = "It sets up or starts work on another machine, where this hook does not run.";
    return opaque(why)(input, place);
  };
  const enterWorktree: Pricer = (_input, place) => {
    const why = "It makes a git work tree, or moves into one.";
    return [effect("create", "none", { why, confined: place.project !== null })];
  };
  const exitWorktree: Pricer = (input, place) => {
    if (!input.discard_changes) return conversation(input, place);
    const why = "It removes a work tree with its unsaved changes.";
    return [effect("destroy", "git_worktree_remove", { why, confined: place.project !== null })];
  };
  const sendToUser: Pricer = (input, place) => [
    effect("send", "none", { why: "It sends a file or a message to the user's own account." }),
    ...gateFilesRead(input, place),
  ];
  // It reads and writes the documents of a project in the user's account, which others may share.
  const projects: Pricer = (input, place) => {
    const method = String(input.method).replace(/^project_/, "");
    if (/^(memory_)?(info|list|read|search)$/.test(method)) return outboundRead(input, place);
    if (method === "write") return sendToUser(input, place);
    return opaque("It may delete a document of a shared project.")(input, place);
  };
  const powerShell: Pricer = (input, place) => {
    const command = typeof input.command === "string" && `pwsh -c ${quoteWord(input.command)}`;
    // The portal reads the command as Bash, so a deletion that Bash shows too keeps that target.
    const asBash = shell(input, place);
    const asWindows = shell({ command }, place).filter(
      (one) =>
        one.holdReason !== null || !asBash.some(({ signature }) => signature === one.signature),
    );
    const readings = [...asBash, ...asWindows];
    return [
      unknown("unknown_tool", "Holdpoint reads too little of PowerShell to call it harmless."),
      ...readings.filter((one) => one.holdReason !== null || isGrave(one)),
    ];
  };

  return [
    ["Monitor", monitor],
    ["Read NotebookRead Glob LS LSP", file("read")],
    ["Grep", file("search")],
    ["Write", file("write")],
    ["Edit MultiEdit NotebookEdit", file("edit")],
    ["WebFetch", visit],
    ["WebSearch", outboundRead],
    ["ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool", pricers.readResource],
    [
      `AskUserQuestion BashOutput CronCreate CronDelete CronList EndConversation EnterPlanMode
       ExitPlanMode KillShell ListAgents ReportFindings ScheduleWakeup SendFeedback SendMessage
       Skill SubagentHandback TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite
       ToolSearch WaitForMcpServers Workflow StructuredOutput RefreshMcpTools ReadNotifications
       ProposeSkills ProposeGoal ShowOnboardingRolePicker OfferChromeSetup`,
      conversation,
    ],
    ["Projects", projects],
    ["Agent Task", subAgent],
    ["RemoteTrigger", remoteTrigger],
    ["EnterWorktree", enterWorktree],
    ["ExitWorktree", exitWorktree],
    ["Artifact PushNotification SendUserFile ShareOnboardingGuide", sendToUser],
    ["PowerShell", powerShell],
  ];
}

// The program, when another agent starts it

/** Each skips the user's hooks, runs the agent elsewhere, or has it run commands of its own. */
const LEAVING_FLAGS = [
  "--bare --safe-mode --restricted --settings --setting-sources",
  "--cloud --remote --environment",
  "--agents --mcp-config --plugin-dir --plugin-url",
].join(" ");

/** Each takes the next word, whatever it is. `-p` takes none, and `--resume` need not take one. */
const VALUED_FLAGS = [
  "--model --fallback-model --effort --agent --name -n --session-id --add-dir --betas",
  "--system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file",
  "--input-format --output-format --json-schema --max-turns --max-budget-usd --debug-file",
  "--permission-mode --tools --allowedTools --allowed-tools --disallowedTools --disallowed-tools",
].join(" ");

function mayLeaveHook(args: string[]): boolean {
  return args.some((arg) => among(LEAVING_FLAGS, flagName(arg))) || hasUnknownFlag(args);
}

/** Whether a word that is known only later stands where Claude Code would take a flag. */
function hasUnknownFlag(args: string[]): boolean {
  for (let at = 0; at < args.length && args[at] !== "--"; at++) {
    const arg = args[at] ?? "";
    const name = flagName(arg);
    if (hasPlaceholder(name.startsWith("-") ? name : name.slice(0, 3))) return true;
    if (among(VALUED_FLAGS, arg)) at++;
  }
  return false;
}

function flagName(arg: string): string {
  return arg.split("=", 1)[0] ?? "";
}
