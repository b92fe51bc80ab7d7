import { resolve } from "node:path";
import { type Agent, agentNamed, type AgentName } from "@/lib/core/agents/registry";
import { machine } from "./machine";

export function userFileOf({ settings }: Agent): string {
  return resolve(settings.userFile(machine));
}

/** The settings files of the current folder. The first is the one to write to. */
export function projectFilesOf({ settings }: Agent): [string, ...string[]] {
  return settings.projectFiles.map((file) => resolve(file)) as [string, ...string[]];
}

/** Whether an agent that another one starts in this folder would be governed too. */
export function hasHook(name: AgentName, folder: string): boolean {
  try {
    return agentNamed(name).settings.runsHook(folder, machine);
  } catch {
    // What an agent makes of a file that we cannot read is not known.
    return false;
  }
}
