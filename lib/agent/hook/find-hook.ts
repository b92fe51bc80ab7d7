import { resolve } from "node:path";
import { type Agent, agentNamed, type AgentName } from "@/lib/core/agents/registry";
import { governsNow } from "./hook-faults";
import { machine } from "./machine";

export function userFileOf({ settings }: Agent): string {
  return resolve(settings.userFile(machine));
}

/** The settings files of the current folder. The first is the one to write to. */
export function projectFilesOf({ settings }: Agent): [string, ...string[]] {
  return settings.projectFiles.map((file) => resolve(file)) as [string, ...string[]];
}

/** Whether the agent, started in this folder, would run a hook that governs every call. */
export function hasHook(name: AgentName, folder: string): boolean {
  const agent = agentNamed(name);
  try {
    const hooks = agent.settings.activeHooks(folder, machine);
    return hooks.some((hook) => governsNow(agent, hook));
  } catch {
    // What an agent makes of a file that we cannot read is not known.
    return false;
  }
}
