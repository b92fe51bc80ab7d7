// Where Claude Code's hook is installed, and all that can keep Claude Code from running it.
import type {
  Fields,
  Findings,
  FoundSettings,
  HookSettings,
  InstalledHook,
  Machine,
  NewHook,
  SettingsFile,
  User,
} from "./adapter";
import { afterHook, withAfterHooks } from "./shared/after-line";
import { callHooksIn, PROMPT_LIST, uninstallHooks, withBothHooks } from "./shared/call-and-prompt";
import { disablesHooks, hooksDisabledProblem, ownEntries } from "./shared/hook-lists";
import { changeSettings, parseSettings, withoutKey } from "./shared/json-settings";

export const TITLE = "Claude Code";
export const LOCAL_FILE = ".claude/settings.local.json";
export const SHARED_FILE = ".claude/settings.json";
const MANAGED_FILES = [
  "/etc/claude-code/managed-settings.json",
  "/Library/Application Support/ClaudeCode/managed-settings.json",
];
export const AFTER_LISTS = [
  ["hooks", "PostToolUse"],
  ["hooks", "PostToolUseFailure"],
];
const SKILL_SHELL_OFF = "disableSkillShellExecution";

const NO_PROMPT_HOOK =
  "has no entry for PermissionRequest, like one from release 1, which needs an upgrade: " +
  "Claude Code asks again about what a person approved";

export const claudeCodeSettings: HookSettings = {
  userFile,
  projectFiles: [LOCAL_FILE, SHARED_FILE],
  managedFiles: MANAGED_FILES,
  fleetAdvice: `Merge this into ${MANAGED_FILES.join(" on Linux, or ")} on macOS.`,
  install,
  uninstall: (file) => uninstallHooks(file, AFTER_LISTS),
  hooksIn,
  extraSetting: {
    isIn: (file) => parseSettings(file)[SKILL_SHELL_OFF] === true,
    remove: (file) => changeSettings(file, (settings) => withoutKey(settings, SKILL_SHELL_OFF)),
    notice: `Turned on ${SKILL_SHELL_OFF} there, since a skill's own shell lines would pass by the hook.`,
  },
  activeHooks,
  examine,
};

function userFile({ home, variables }: User): string {
  const folder = variables.CLAUDE_CONFIG_DIR || `${home}/.claude`;
  return `${folder}/settings.json`;
}

/** The project's and the user's settings files. */
function ownFiles(project: string, machine: Machine): string[] {
  const inProject = [LOCAL_FILE, SHARED_FILE].map((file) => machine.resolve(project, file));
  return [...inProject, userFile(machine)];
}

function install(file: SettingsFile, hook: NewHook): string {
  const after = afterHook("claude-code", hook);
  return changeSettings(file, (settings) => ({
    ...withAfterHooks(withBothHooks(settings, hook, file.path), AFTER_LISTS, after, file.path),
    [SKILL_SHELL_OFF]: true,
  }));
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  const settings = parseSettings(file);
  const more = ownEntries(settings, PROMPT_LIST).length === 0 ? [NO_PROMPT_HOOK] : [];
  return callHooksIn(settings).map((hook) => ({ ...hook, faults: [...hook.faults, ...more] }));
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  const settingsAt = (path: string): Fields => parseSettings(machine.read(path));
  const managed = MANAGED_FILES.map(settingsAt);
  const own = ownFiles(folder, machine).map(settingsAt);
  if (managed.some(disablesHooks)) return [];
  const isManagedOnly = managed.some(({ allowManagedHooksOnly }) => allowManagedHooksOnly === true);
  const counted = isManagedOnly || own.some(disablesHooks) ? managed : [...managed, ...own];
  return counted.flatMap(callHooksIn);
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

export const SKILL_SHELL_REASON =
  "A skill may embed shell lines, which Claude Code runs without this hook " +
  `unless its settings turn on ${SKILL_SHELL_OFF}.`;

export function isSkillShellOff(project: string, machine: Machine): boolean {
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
