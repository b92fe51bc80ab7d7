import { quoteWord } from "@/lib/core/base/shell-words";
import { isRecord } from "@/lib/core/protocol/json-members";
import { effect, isGrave, unknown } from "../pricing/effect";
import { hasPlaceholder } from "../pricing/placeholders";
import { among } from "../pricing/word-list";
import type {
  AgentAdapter,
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
import { deferral } from "./claude-code-defer";
import { readRequest, readResult } from "./claude-code-transcript";
import {
  blockingOnFailure,
  disablesHooks,
  faultsOf,
  hooksDisabledProblem,
  ownEntries,
  withEntry,
  withoutEntry,
} from "./shared/hook-lists";
import { changeSettings, parseSettings, withoutKey } from "./shared/json-settings";
import { readToolEvent } from "./shared/tool-event";

const TITLE = "Claude Code";
const LOCAL_FILE = ".claude/settings.local.json";
const SHARED_FILE = ".claude/settings.json";
const MANAGED_FILES = [
  "/etc/claude-code/managed-settings.json",
  "/Library/Application Support/ClaudeCode/managed-settings.json",
];
const SKILL_SHELL_OFF = "disableSkillShellExecution";

export const claudeCode: AgentAdapter<"claude-code"> = {
  name: "claude-code",
  title: TITLE,
  hook: {
    readCall,
    readRequest,
    readResult,
    blocksOnTimeout: true,
    deferral,
    answer: (verdict) => ({ exitCode: verdict.mayRun ? 0 : 2, stdout: decisionOf(verdict) }),
    // After a hook's allow, Claude Code still asks about its protected paths, such as .git, and
    // about whatever matches an `ask` rule. With no answer from this hook, it asks as it always does.
    ownPrompt: {
      isPrompt: (event) => event.hook_event_name === "PermissionRequest",
      identify,
      granted: JSON.stringify({
        hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
      }),
    },
  },
  settings: {
    userFile,
    projectFiles: [LOCAL_FILE, SHARED_FILE],
    managedFiles: MANAGED_FILES,
    fleetAdvice: `Merge this into ${MANAGED_FILES.join(" on Linux, or ")} on macOS.`,
    install,
    uninstall,
    hooksIn,
    extraSetting: {
      isIn: (file) => parseSettings(file)[SKILL_SHELL_OFF] === true,
      remove: (file) => changeSettings(file, (settings) => withoutKey(settings, SKILL_SHELL_OFF)),
      notice: `Turned on ${SKILL_SHELL_OFF} there, since a skill's own shell lines would pass by the hook.`,
    },
    runsHook,
    examine,
  },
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

/** These tools' prompts ask the developer for an answer, which no reviewer can give. */
const QUESTIONS = ["AskUserQuestion", "ExitPlanMode"];

const NOT_SHOWN_WHOLE =
  "The reviewer was not shown all of it, so Claude Code's own permission check still applies.";

function readCall(event: Fields, machine: Machine): HookCall {
  const call = readToolEvent(event, {
    title: TITLE,
    eventKey: "hook_event_name",
    eventNames: ["PreToolUse", "pre_tool_use"],
    folderKey: "cwd",
  });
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
function decisionOf({ mayRun, line, approval, isNotable }: Verdict): string {
  if (!mayRun) return output(line, { permissionDecision: "deny", permissionDecisionReason: line });
  if (approval === "none") return isNotable ? output(line, { additionalContext: line }) : "";
  if (approval === "whole") {
    return output(line, { permissionDecision: "allow", additionalContext: line });
  }
  const explained = `${line} ${NOT_SHOWN_WHOLE}`;
  return output(explained, { additionalContext: explained });
}

/** Claude Code shows `systemMessage` whole, where it would cut or fold a decision's reason. */
function output(systemMessage: string, fields: Record<string, string>): string {
  const hookSpecificOutput = { hookEventName: "PreToolUse", ...fields };
  return `${JSON.stringify({ systemMessage, hookSpecificOutput })}\n`;
}

function identify(event: Fields): unknown[] | null {
  const { session_id, agent_id, cwd, tool_name, tool_input: input } = event;
  if (QUESTIONS.includes(String(tool_name)) || !isRecord(input)) return null;
  const keys = Object.keys(input).sort();
  return [session_id, agent_id, cwd, tool_name, keys.map((key) => [key, input[key]])];
}

// The settings

const CALL_LIST = ["hooks", "PreToolUse"];
const PROMPT_LIST = ["hooks", "PermissionRequest"];
/** What a hook gets when its entry names no timeout. */
const USUAL_TIMEOUT_SECONDS = 600;
const PROMPT_TIMEOUT_SECONDS = 10;

const NO_PROMPT_HOOK =
  "has no entry for PermissionRequest, like one from release 1, which needs an upgrade: " +
  "Claude Code asks again about what a person approved";

function userFile({ home, variables }: User): string {
  const folder = variables.CLAUDE_CONFIG_DIR || `${home}/.claude`;
  return `${folder}/settings.json`;
}

/** The project's and the user's settings files. */
function ownFiles(project: string, machine: Machine): string[] {
  const inProject = [LOCAL_FILE, SHARED_FILE].map((file) => machine.resolve(project, file));
  return [...inProject, userFile(machine)];
}

function install(file: SettingsFile, { command, timeoutSeconds, portalUrl }: NewHook): string {
  const forCalls = {
    type: "command",
    command: blockingOnFailure(command),
    timeout: timeoutSeconds,
    onFailure: "block",
    statusMessage: statusMessage(portalUrl),
  };
  // A fault here must leave the prompt to the developer, and not refuse the call.
  const forPrompts = {
    type: "command",
    command: `${command} || true`,
    timeout: PROMPT_TIMEOUT_SECONDS,
  };
  return changeSettings(file, (settings) => {
    const hooked = withEntry(settings, CALL_LIST, forCalls, file.path);
    return { ...withEntry(hooked, PROMPT_LIST, forPrompts, file.path), [SKILL_SHELL_OFF]: true };
  });
}

/**
 * Claude Code shows this fixed text while the hook runs, so it must be true of every call. The link
 * is not last, since Claude Code appends dots that a terminal would take for a part of it.
 */
function statusMessage(portalUrl: string | undefined): string {
  const inbox = portalUrl === undefined ? "its inbox" : `${portalUrl}/app/holds`;
  return `Holdpoint is checking this, or asking a person: see ${inbox} if it lasts`;
}

function uninstall(file: SettingsFile): string {
  return changeSettings(file, (settings) =>
    withoutEntry(withoutEntry(settings, CALL_LIST, file.path), PROMPT_LIST, file.path),
  );
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  const settings = parseSettings(file);
  return ownEntries(settings, CALL_LIST).map((entry) => {
    const { command, timeout, onFailure } = entry.hook;
    const faults = faultsOf(entry);
    if (onFailure !== "block") faults.push(`lacks "onFailure": "block"`);
    if (ownEntries(settings, PROMPT_LIST).length === 0) faults.push(NO_PROMPT_HOOK);
    return { command, timeoutSeconds: Number(timeout ?? USUAL_TIMEOUT_SECONDS), faults };
  });
}

function runsHook(folder: string, machine: Machine): boolean {
  const settingsAt = (path: string): Fields => parseSettings(machine.read(path));
  const isHooked = (settings: Fields): boolean => ownEntries(settings, CALL_LIST).length > 0;
  const managed = MANAGED_FILES.map(settingsAt);
  const own = ownFiles(folder, machine).map(settingsAt);
  if (managed.some(disablesHooks)) return false;
  if (managed.some(isHooked)) return true;
  if (managed.some(({ allowManagedHooksOnly }) => allowManagedHooksOnly === true)) return false;
  return own.some(isHooked) && !own.some(disablesHooks);
}

function examine({ files, hookFiles, remedyFor }: FoundSettings, machine: Machine): Findings {
  const problems: string[] = [];
  for (const file of files) {
    const { path } = file;
    const settings = parseSettings(file);
    const isOverruled = hookFiles.some((other) => other !== path && MANAGED_FILES.includes(other));
    if (disablesHooks(settings) && !isOverruled) problems.push(hooksDisabledProblem(path, TITLE));
    const barsOurHook = MANAGED_FILES.includes(path) && !hookFiles.includes(path);
    if (settings.allowManagedHooksOnly === true && barsOurHook) {
      problems.push(
        `${path} allows managed hooks only. Ask its owner to add what connect --managed prints.`,
      );
    }
  }
  const [hookFile] = hookFiles;
  if (hookFile && !isSkillShellOff(".", machine)) {
    problems.push(skillShellProblem(remedyFor(hookFile), machine));
  }
  return { problems };
}

// Claude Code runs the shell lines that a skill embeds without calling any hook, unless a setting
// turns them off. The model can still run such a line itself, and the hook then sees it.

const SKILL_SHELL_REASON =
  "A skill may embed shell lines, which Claude Code runs without this hook " +
  `unless its settings turn on ${SKILL_SHELL_OFF}.`;

function isSkillShellOff(project: string, machine: Machine): boolean {
  if (fileThatTurnsSkillShellOn(project, machine)) return false;
  const paths = [...MANAGED_FILES, ...ownFiles(project, machine)];
  return paths.some((path) => skillShellSetting(path, machine) === true);
}

/**
 * Managed settings come first, and then the local ones, which are read from the repository's root
 * too. A `false` in a project's shared settings counts for nothing.
 */
function fileThatTurnsSkillShellOn(project: string, machine: Machine): string | undefined {
  if (MANAGED_FILES.some((path) => skillShellSetting(path, machine) === true)) return undefined;
  const folders = [project, machine.repositoryOf(machine.resolve(project)) ?? project];
  const paths = [...MANAGED_FILES, ...folders.map((one) => machine.resolve(one, LOCAL_FILE))];
  return paths.find((path) => skillShellSetting(path, machine) === false);
}

function skillShellSetting(path: string, machine: Machine): unknown {
  try {
    return parseSettings(machine.read(path))[SKILL_SHELL_OFF];
  } catch {
    // Claude Code ignores a settings file that it cannot read.
    return undefined;
  }
}

function skillShellProblem(remedy: string, machine: Machine): string {
  const result = "so the shell lines that a skill embeds run without the hook";
  const path = fileThatTurnsSkillShellOn(".", machine);
  if (path) return `${path} sets ${SKILL_SHELL_OFF} to false, ${result}. Remove that setting.`;
  return `Nothing sets ${SKILL_SHELL_OFF}, ${result}. ${remedy}`;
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
  const readResource: Pricer = (input, place) => [effect("read"), ...gateFilesRead(input, place)];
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
    ["ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool", readResource],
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
