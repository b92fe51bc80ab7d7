import { existsSync } from "node:fs";
import { parse } from "unbash";
import { USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import { messageOf } from "@/lib/core/base/errors";
import { type AgentName, AGENTS, HOOK_TIMEOUT_SECONDS } from "./agent-kinds";
import { agentServerStanding } from "./agent-server";
import { maxWaitSeconds } from "./find-access";
import { hasPromptHook, ownHooks } from "./hook-entries";
import { projectFilesOf, readAgentSettings } from "./settings-file";
import { fileThatTurnsSkillShellOn, isSkillShellOff, SKILL_SHELL_OFF } from "./skill-shell";

interface HookState {
  /** The settings files that hold our hook. */
  files: string[];
  /** The client and the credentials file that the first of them names. */
  client?: string;
  credentials?: string;
  problems: string[];
  /** What the hook leaves ungoverned, though nothing here is amiss. */
  note?: string;
}

/** What the hook's own requests may add to the wait for a person. */
const MARGIN_SECONDS = 30;

const FROM_RELEASE_1 =
  "has no entry for PermissionRequest, like one from release 1, which needs an upgrade: " +
  "Claude Code asks again about what a person approved";

/**
 * Reads the settings as the agent would, if it were started in this folder. It runs nothing that it
 * finds there.
 */
export function examineHook(agent: AgentName): HookState {
  const { title, userFile, managedFiles } = AGENTS[agent];
  const state: HookState = { files: [], problems: [] };
  const there = [...new Set([...managedFiles, ...projectFilesOf(agent), userFile()])].filter(
    (file) => existsSync(file),
  );
  // OpenHands reads only the first file that it finds, and Claude Code reads them all.
  const read = agent === "openhands" ? there.slice(0, 1) : there;
  const commands = new Set<string>();
  for (const file of read) {
    try {
      const settings = readAgentSettings(file) ?? {};
      const hooks = ownHooks(settings, agent);
      if (
        settings.disableAllHooks === true &&
        !state.files.some((one) => one !== file && managedFiles.includes(one))
      ) {
        state.problems.push(
          `${file} sets disableAllHooks, so ${title} runs no hook. Remove that setting.`,
        );
      }
      if (
        settings.allowManagedHooksOnly === true &&
        managedFiles.includes(file) &&
        hooks.length === 0
      ) {
        state.problems.push(
          `${file} allows managed hooks only. Ask its owner to add what connect --managed prints.`,
        );
      }
      for (const { matcher, hook } of hooks) {
        const words = wordsOf(hook.command);
        if (state.files.length === 0) {
          Object.assign(state, {
            client: words[words.indexOf("hook") - 1],
            credentials: credentialsNamedIn(hook.command),
          });
        }
        state.files.push(file);
        commands.add(hook.command);
        const faults = faultsOf(agent, matcher, hook, words);
        if (agent === "claude-code" && !hasPromptHook(settings)) faults.push(FROM_RELEASE_1);
        const remedy = remedyFor(agent, file);
        state.problems.push(...faults.map((fault) => `The hook in ${file} ${fault}. ${remedy}`));
      }
    } catch (error) {
      state.problems.push(messageOf(error));
    }
  }
  if (commands.size > 1) {
    state.problems.push(
      `${title} has more than one Holdpoint hook (${state.files.join(", ")}), so each action would be asked about twice. Remove all but one.`,
    );
  }
  const [first] = state.files;
  if (first && agent === "claude-code" && !isSkillShellOff(".")) {
    state.problems.push(skillShellProblem(first));
  }
  if (first && agent === "openhands") {
    const { isProblem, words } = agentServerStanding(state.files);
    if (isProblem) state.problems.push(words);
    else state.note = words;
  }
  if (first) return state;
  const isHidden = read.length < there.length;
  const remedy = isHidden
    ? `In this folder it reads only ${read[0]}, and not your own settings: run connect --agent ${agent} --project here.`
    : `Run connect --agent ${agent}.`;
  return {
    ...state,
    problems: [...state.problems, `The hook is missing, so ${title} is not governed. ${remedy}`],
  };
}

export function credentialsNamedIn(command: string): string | undefined {
  const words = wordsOf(command);
  return words.includes("--credentials") ? words[words.indexOf("--credentials") + 1] : undefined;
}

function skillShellProblem(hookFile: string): string {
  const effect = "so the shell lines that a skill embeds run without the hook";
  const file = fileThatTurnsSkillShellOn(".");
  if (file) return `${file} sets ${SKILL_SHELL_OFF} to false, ${effect}. Remove that setting.`;
  return `Nothing sets ${SKILL_SHELL_OFF}, ${effect}. ${remedyFor("claude-code", hookFile)}`;
}

function remedyFor(agent: AgentName, file: string): string {
  const { managedFiles, userFile } = AGENTS[agent];
  const connect = `connect --agent ${agent}`;
  if (managedFiles.includes(file)) {
    return `Ask its owner to merge what ${connect} --managed prints.`;
  }
  return `Run ${connect}${file === userFile() ? "" : " --project"} again to mend it.`;
}

function faultsOf(
  agent: AgentName,
  matcher: unknown,
  hook: Record<string, unknown> & { command: string },
  words: string[],
): string[] {
  const { usualTimeout, entryFields } = AGENTS[agent];
  const timeout = Number(hook.timeout ?? usualTimeout);
  const wait = Math.min(maxWaitSeconds() ?? USUAL_WAIT_SECONDS, USUAL_WAIT_SECONDS);
  const faults = [
    !(timeout >= wait + MARGIN_SECONDS) &&
      `has a timeout of ${timeout} s, too short for a wait of ${wait} s, and an action whose hook times out may run. It should be ${HOOK_TIMEOUT_SECONDS}`,
    ![undefined, "", "*"].includes(matcher as string) && "matches only some tools",
    (hook.async === true || hook.if !== undefined) &&
      "is set to run in the background or only sometimes, so it cannot block every action",
    !/\|\|\s*exit 2\s*$/.test(hook.command) &&
      "does not end in “|| exit 2”, so an action would run if the hook could not start",
    ...Object.entries(entryFields).map(
      ([key, value]) => hook[key] !== value && `lacks "${key}": "${value}"`,
    ),
    ...words
      .slice(0, Math.max(0, words.indexOf("hook")))
      .map(
        (path) =>
          path.startsWith("/") &&
          !existsSync(path) &&
          `needs ${path}, which is gone, so every action is refused`,
      ),
  ];
  return faults.filter((fault) => fault !== false);
}

function wordsOf(command: string): string[] {
  const statement = parse(command).commands[0]?.command;
  const first = statement?.type === "AndOr" ? statement.commands[0] : statement;
  return first?.type === "Command" && first.name
    ? [first.name, ...first.suffix].flatMap((word) =>
        "value" in word && typeof word.value === "string" ? word.value : [],
      )
    : [];
}
