// Claude Code runs the shell lines that a skill embeds without calling any hook, unless a setting
// turns them off. The model can still run such a line itself, and the hook then sees it.
import { resolve } from "node:path";
import { AGENTS } from "./agent-kinds";
import { readJsonFile } from "./json-file";

type Settings = Record<string, unknown>;

export const SKILL_SHELL_OFF = "disableSkillShellExecution";

export const SKILL_SHELL_REASON =
  "A skill may embed shell lines, which Claude Code runs without this hook " +
  `while its settings lack ${SKILL_SHELL_OFF}.`;

/** One file that turns them off is enough: a project's `false` does not undo a user's `true`. */
export function isSkillShellOff(project: string): boolean {
  const { userFile, projectFiles, managedFiles } = AGENTS["claude-code"];
  const own = projectFiles.map((file) => resolve(project, file));
  return [userFile(), ...managedFiles, ...own].some(turnsItOff);
}

export function withSkillShellOff(settings: Settings): Settings {
  return { ...settings, [SKILL_SHELL_OFF]: true };
}

export function withoutSkillShellOff(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => key !== SKILL_SHELL_OFF));
}

function turnsItOff(file: string): boolean {
  try {
    return readJsonFile(file, "mend it")?.value[SKILL_SHELL_OFF] === true;
  } catch {
    // Claude Code ignores a settings file that it cannot read.
    return false;
  }
}
