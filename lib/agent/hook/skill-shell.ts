// Claude Code runs the shell lines that a skill embeds without calling any hook, unless a setting
// turns them off. The model can still run such a line itself, and the hook then sees it.
import { resolve } from "node:path";
import { repositoryOf } from "@/lib/agent/sdk/git-facts";
import { AGENTS } from "./agent-kinds";
import { readJsonFile } from "./json-file";

type Settings = Record<string, unknown>;

export const SKILL_SHELL_OFF = "disableSkillShellExecution";

export const SKILL_SHELL_REASON =
  "A skill may embed shell lines, which Claude Code runs without this hook " +
  `unless its settings turn on ${SKILL_SHELL_OFF}.`;

export function isSkillShellOff(project: string): boolean {
  const { userFile, projectFiles, managedFiles } = AGENTS["claude-code"];
  const own = projectFiles.map((file) => resolve(project, file));
  const files = [...managedFiles, ...own, userFile()];
  return fileThatTurnsSkillShellOn(project) === undefined && files.some((file) => valueIn(file));
}

/**
 * Managed settings come first, and then the local ones, which are read from the repository's root
 * too. A `false` in a project's shared settings counts for nothing.
 */
export function fileThatTurnsSkillShellOn(project: string): string | undefined {
  const { projectFiles, managedFiles } = AGENTS["claude-code"];
  if (managedFiles.some((file) => valueIn(file))) return undefined;
  const folders = [project, repositoryOf(resolve(project)) ?? project];
  const localFiles = folders.map((folder) => resolve(folder, projectFiles[0]));
  return [...managedFiles, ...localFiles].find((file) => valueIn(file) === false);
}

export function withSkillShellOff(settings: Settings): Settings {
  return { ...settings, [SKILL_SHELL_OFF]: true };
}

export function withoutSkillShellOff(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => key !== SKILL_SHELL_OFF));
}

function valueIn(file: string): boolean | undefined {
  try {
    const value = readJsonFile(file, "mend it")?.value[SKILL_SHELL_OFF];
    return typeof value === "boolean" ? value : undefined;
  } catch {
    // Claude Code ignores a settings file that it cannot read.
    return undefined;
  }
}
