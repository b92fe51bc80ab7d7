// Where Copilot CLI finds its hooks, and what keeps it from running ours.
import { membersOf } from "@/lib/core/protocol/json-members";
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
import { AFTER_TIMEOUT_SECONDS, afterLine } from "./shared/after-line";
import { parseCommented } from "./shared/commented-settings";
import { ownFlatHooks, withFlatHooks, withoutFlatHooks } from "./shared/flat-hook-lists";
import { disablesHooks, hooksDisabledProblem } from "./shared/hook-lists";
import { changeSettings, parseSettings } from "./shared/json-settings";

export const TITLE = "Copilot CLI";
export const PROJECT_FILE = ".github/hooks/holdpoint.json";
export const OWN_PROJECT_SETTINGS = [
  ".github/copilot/settings.json",
  ".github/copilot/settings.local.json",
];
const PROJECT_SETTINGS = [
  ...OWN_PROJECT_SETTINGS,
  ".claude/settings.json",
  ".claude/settings.local.json",
];
const MANAGED_FILE = "/etc/github-copilot/policy.d/holdpoint.json";

/** What a hook gets when its entry names no timeout. */
const USUAL_TIMEOUT_SECONDS = 30;
/**
 * A call whose hook times out runs. The hook ends itself after its wait, and one that is too stuck
 * even for that must keep the call waiting. This is 23 days, near the most that a timer can hold.
 */
const ENDLESS_SECONDS = 2_000_000;

const BROKEN = JSON.stringify({
  permissionDecision: "deny",
  permissionDecisionReason:
    "Holdpoint could not check this action, so it did not run. " +
    "Ask the developer to run holdpoint doctor.",
});
/** The client always writes a line to standard error. An empty one does not, yet exits 0. */
const BEFORE = "{ said=$( ";
const AFTER =
  " 2>&1 >&3); } 3>&1; " +
  `case $?:$said in 0:?*) exit 0;; 2:*) ;; *) echo '${BROKEN}';; esac; echo "$said" >&2; exit 2`;

export const copilotSettings: HookSettings = {
  userFile,
  projectFiles: [PROJECT_FILE],
  managedFiles: [MANAGED_FILE],
  fleetAdvice: `Save this as ${MANAGED_FILE}, owned by root and writable by nobody else.`,
  install,
  uninstall: (file) => changeSettings(file, (settings) => withoutFlatHooks(settings, file.path)),
  hooksIn,
  activeHooks,
  examine,
};

export function ownFolder({ home, variables }: User): string {
  return variables.COPILOT_HOME || `${home}/.copilot`;
}

export function rootOf(folder: string, machine: Machine): string {
  return machine.repositoryOf(machine.resolve(folder)) ?? machine.resolve(folder);
}

function userFile(user: User): string {
  return `${ownFolder(user)}/hooks/holdpoint.json`;
}

function install(file: SettingsFile, hook: NewHook): string {
  const type = "command";
  const before = { type, bash: BEFORE + hook.command + AFTER, timeoutSec: ENDLESS_SECONDS };
  const after = { type, bash: afterLine("copilot", hook), timeoutSec: AFTER_TIMEOUT_SECONDS };
  return changeSettings(file, (settings) =>
    withFlatHooks({ ...settings, version: 1 }, before, after, file.path),
  );
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  const settings = parseSettings(file);
  const events = membersOf(settings.hooks);
  return ownFlatHooks(settings).map(({ type, bash, timeoutSec, timeout, ...rest }) => {
    const line = String(bash);
    const isWrapped = line.startsWith(BEFORE) && line.endsWith(AFTER);
    const faults: string[] = [];
    if (!isWrapped) faults.push("has a changed command line, which may let an action run unasked");
    if (
      settings.version !== 1 ||
      type !== "command" ||
      !Object.values(events).every(Array.isArray)
    ) {
      faults.push(`is in a form that ${TITLE} ignores`);
    }
    if (Object.keys(rest).length > 0) {
      faults.push(`has ${Object.keys(rest).join(" and ")}, with which it may not see every action`);
    }
    return {
      command: isWrapped ? line.slice(BEFORE.length, -AFTER.length) : line,
      timeoutSeconds: Number(timeoutSec ?? timeout ?? USUAL_TIMEOUT_SECONDS),
      faults,
    };
  });
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  const root = rootOf(folder, machine);
  return [MANAGED_FILE, userFile(machine), machine.resolve(root, PROJECT_FILE)].flatMap((path) => {
    const hooks = hooksIn(machine.read(path));
    if (hooks.length === 0 || obstaclesTo(path, root, machine).length > 0) return [];
    const doubts = filesThatMayDisable(path, root, machine).map(
      (other) => `may be among the disabledHooks in ${other}`,
    );
    return hooks.map((hook) => ({ ...hook, faults: [...hook.faults, ...doubts] }));
  });
}

function examine({ hookFiles }: FoundSettings, machine: Machine): Findings {
  const root = rootOf(".", machine);
  const problems = hookFiles.flatMap((path) => [
    ...obstaclesTo(path, root, machine),
    ...filesThatMayDisable(path, root, machine).map(
      (other) => `${other} has disabledHooks, which may name this hook. Remove that setting.`,
    ),
  ]);
  if (hookFiles.length > 1) {
    problems.push(`${TITLE} runs each of ${hookFiles.join(", ")}, and may ask twice. Keep one.`);
  }
  return { problems: [...new Set(problems)] };
}

function settingsFiles(root: string, machine: Machine): string[] {
  const own = ["settings.json", "config.json"].map((name) => `${ownFolder(machine)}/${name}`);
  return [...own, ...PROJECT_SETTINGS.map((file) => machine.resolve(root, file))];
}

/**
 * `disabledHooks` lists digests, so which hook each one stands for cannot be told. Ours is then in
 * doubt, and is not known to be off.
 */
function filesThatMayDisable(path: string, root: string, machine: Machine): string[] {
  if (path === MANAGED_FILE) return [];
  return settingsFiles(root, machine).filter((other) => {
    const { disabledHooks } = readableSettings(other, machine);
    return Array.isArray(disabledHooks) && disabledHooks.length > 0;
  });
}

/** Why Copilot would not run the hook in this file, if it were started in this project. */
function obstaclesTo(path: string, root: string, machine: Machine): string[] {
  const problems: string[] = [];
  if (disablesHooks(parseSettings(machine.read(path)))) {
    problems.push(hooksDisabledProblem(path, TITLE));
  }
  if (path === MANAGED_FILE) return problems;

  for (const other of settingsFiles(root, machine)) {
    const settings = readableSettings(other, machine);
    if (disablesHooks(settings)) problems.push(hooksDisabledProblem(other, TITLE));
  }
  if (path === userFile(machine)) return problems;
  if (path !== machine.resolve(root, PROJECT_FILE)) {
    problems.push(`${TITLE} reads hooks only at the repository's root. Connect in ${root}.`);
  } else if (!isTrusted(root, machine)) {
    problems.push(
      `${TITLE} runs a project's hooks only in a folder that it trusts. ` +
        `Start copilot in ${root}, and tell it to remember that folder.`,
    );
  }
  return problems;
}

function isTrusted(root: string, machine: Machine): boolean {
  const { trustedFolders } = readableSettings(`${ownFolder(machine)}/config.json`, machine);
  const folders: unknown[] = Array.isArray(trustedFolders) ? trustedFolders : [];
  return folders.some((one) => `${root}/`.startsWith(`${machine.realPath(String(one))}/`));
}

/** A file that cannot be parsed may still be one that Copilot reads, so its text counts. */
export function readableSettings(path: string, machine: Machine): Fields {
  const file = machine.read(path);
  try {
    return parseCommented(file);
  } catch {
    return { disableAllHooks: /"disableAllHooks"\s*:\s*true/.test(file.text) };
  }
}
