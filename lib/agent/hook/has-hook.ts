// Whether an agent that another one starts would be governed too.
import { resolve } from "node:path";
import { type AgentName, AGENTS } from "./agent-kinds";
import { ownHooks } from "./hook-entries";
import { readJsonFile } from "./json-file";

/** Whether the agent's command would run our hook, if it were started in this folder. */
export function hasHook(agent: AgentName, folder: string): boolean {
  const { userFile, projectFiles, managedFiles } = AGENTS[agent];
  const isHooked = (settings: Record<string, unknown>): boolean =>
    ownHooks(settings, agent).length > 0;
  try {
    const managed = settingsIn(managedFiles);
    const own = settingsIn([...projectFiles.map((file) => resolve(folder, file)), userFile()]);
    // OpenHands reads only the first file that it finds.
    if (agent === "openhands") return own.slice(0, 1).some(isHooked);
    if (managed.some(({ disableAllHooks }) => disableAllHooks === true)) return false;
    if (managed.some(isHooked)) return true;
    if (managed.some(({ allowManagedHooksOnly }) => allowManagedHooksOnly === true)) return false;
    return own.some(isHooked) && !own.some(({ disableAllHooks }) => disableAllHooks === true);
  } catch {
    // What an agent makes of a file that we cannot read is not known.
    return false;
  }
}

function settingsIn(files: string[]): Record<string, unknown>[] {
  return files.map((file) => readJsonFile(file, "mend it")?.value).filter((one) => !!one);
}
