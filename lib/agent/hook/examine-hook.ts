import { existsSync } from "node:fs";
import type { Findings, SettingsFile } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { messageOf } from "@/lib/core/base/errors";
import { credentialsPath } from "./credentials-file";
import { projectFilesOf, userFileOf } from "./find-hook";
import { readHookCommand } from "./hook-command";
import { faultsOf } from "./hook-faults";
import { machine } from "./machine";

export interface HookState extends Findings {
  /** The settings files that hold our hook. */
  files: string[];
  /** The client and the credentials file that the first of them names. */
  client?: string;
  credentials?: string;
  /** Set if the hook governs, but reports no results. That is no problem. */
  resultsNote?: string;
}

/** Whether the agent has a credential or a hook here, sound or not. */
export function isConnected(agent: Agent): boolean {
  return existsSync(credentialsPath(undefined, agent.name)) || examineHook(agent).files.length > 0;
}

/**
 * Reads the settings as the agent would, if it were started in this folder. It runs nothing that it
 * finds there.
 */
export function examineHook(agent: Agent): HookState {
  const { name, title, settings } = agent;
  const known = new Set([...settings.managedFiles, ...projectFilesOf(agent), userFileOf(agent)]);
  const present = [...known].filter((path) => existsSync(path));
  const read = settings.readsOneFile ? present.slice(0, 1) : present;

  const { files, hooks, problems } = examineFiles(agent, read);
  const hookFiles = hooks.map(({ path }) => path);
  if (new Set(hooks.map(({ command }) => command)).size > 1) {
    problems.push(
      `${title} has more than one Holdpoint hook (${hookFiles.join(", ")}), ` +
        "so each action would be asked about twice. Remove all but one.",
    );
  }
  const found = { files, hookFiles, remedyFor: (path: string) => remedyFor(agent, path) };
  const findings = settings.examine(found, machine);
  problems.push(...findings.problems, ...(findings.doubts ?? []));

  const [first] = hooks;
  if (!first) {
    const connect = `connect --agent ${name}`;
    const remedy =
      read.length < present.length
        ? `In this folder it reads only ${read[0]}, and not your own settings: ` +
          `run ${connect} --project here.`
        : `Run ${connect}.`;
    problems.push(`The hook is missing, so ${title} is not governed. ${remedy}`);
    return { files: [], problems };
  }
  const { programs, credentials } = readHookCommand(first.command);
  const hooked = files.filter(({ path }) => hookFiles.includes(path));
  const resultsNote = hooked.some((file) => reportsResults(agent, file))
    ? undefined
    : `The hook reports no results of what it lets run. ${remedyFor(agent, first.path)}`;
  const client = programs.at(-1);
  return { ...findings, files: hookFiles, client, credentials, problems, resultsNote };
}

function reportsResults({ results }: Agent, file: SettingsFile): boolean {
  try {
    return results.isInstalledIn(file, machine);
  } catch {
    // A file that cannot be read is among the problems.
    return false;
  }
}

/** The files that can be read, our hooks in them, and what is wrong with either. */
function examineFiles(
  agent: Agent,
  paths: string[],
): { files: SettingsFile[]; hooks: { path: string; command: string }[]; problems: string[] } {
  const files: SettingsFile[] = [];
  const hooks: { path: string; command: string }[] = [];
  const problems: string[] = [];
  for (const path of paths) {
    try {
      const file = machine.read(path);
      for (const hook of agent.settings.hooksIn(file)) {
        hooks.push({ path, command: hook.command });
        for (const fault of faultsOf(agent, hook)) {
          problems.push(`The hook in ${path} ${fault}. ${remedyFor(agent, path)}`);
        }
      }
      files.push(file);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { files, hooks, problems };
}

function remedyFor(agent: Agent, path: string): string {
  const connect = `connect --agent ${agent.name}`;
  if (agent.settings.managedFiles.includes(path)) {
    return `Ask its owner to merge what ${connect} --managed prints.`;
  }
  return `Run ${connect}${path === userFileOf(agent) ? "" : " --project"} again to mend it.`;
}
