// What all adapters protect, put together. Each agent's files are guarded from every agent, and on
// the portal.
import type { Protected } from "./adapter";
import { agents } from "./registry";

function gathered<Item>(pick: (protects: Protected) => Item | Item[] | undefined): Item[] {
  return agents.flatMap(({ protects }) => pick(protects) ?? []);
}

export const SETTINGS_FILES: string[] = gathered(({ files }) => files);
export const SETTINGS_FOLDERS: string[] = gathered(({ folders }) => folders);
export const TELLTALE_NAMES: string[] = gathered(({ telltaleNames }) => telltaleNames);
export const SKILL_FOLDERS: string[] = gathered(({ skillFolders }) => skillFolders);

/** A project's files, which also count behind a link, and when a folder above them is removed. */
export const PROJECT_SETTINGS: string[] = agents.flatMap(({ settings }) => settings.projectFiles);

/** Each variable that moves an agent's settings, with their usual folder below home. */
export const FOLDER_VARIABLES: Map<string, string> = new Map(
  gathered(({ folderVariable }) => folderVariable).map(({ name, usual }) => [name, usual]),
);

/** An agent that is started with one of these runs no hook of the user's. */
export const HOOK_SWITCHES: string[] = [
  ...FOLDER_VARIABLES.keys(),
  ...gathered(({ hookSwitches }) => hookSwitches),
];

export { ROUTE_VARIABLES } from "./shared/route-variables";
