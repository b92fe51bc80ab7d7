// Where Gemini CLI keeps its hooks, and all that makes it skip them.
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
import { AFTER_TIMEOUT_SECONDS, afterHook, withAfterHooks } from "./shared/after-line";
import { changeCommented, parseCommented } from "./shared/commented-settings";
import { ownEntries, withEntry, withoutEntries } from "./shared/hook-lists";
import { ROUTE_VARIABLES } from "./shared/route-variables";

export const TITLE = "Gemini CLI";

/** Each has it read other settings, or distrust the folder. */
export const HOOK_SWITCHES = [
  "GEMINI_CLI_HOME",
  "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
  "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
  "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
  "GEMINI_RESTRICTED_MODE",
];

const PROJECT_FILE = ".gemini/settings.json";
const SYSTEM_FOLDERS = ["/etc/gemini-cli", "/Library/Application Support/GeminiCli"];
const MANAGED_FILES = SYSTEM_FOLDERS.map((folder) => `${folder}/settings.json`);
const LIST = ["hooks", "BeforeTool"];
export const AFTER_LISTS = [["hooks", "AfterTool"]];
/** What a hook gets when its entry names no timeout. */
const USUAL_TIMEOUT_MS = 60_000;

const NO_ANSWER = "The Holdpoint hook gave no answer, so this did not run. Tell the user.";
/**
 * Gemini CLI runs the call unless a hook that fails also says something. It reads standard error
 * only where there is no output, so the first part refuses for a client that is an empty file.
 */
const ON_FAILURE =
  `&& echo '${JSON.stringify({ decision: "deny", reason: NO_ANSWER })}' >&2 ` +
  `|| { echo '${NO_ANSWER}' >&2; exit 2; }`;

/** Gemini CLI may keep these from a hook, unless its entry names them. */
const PASSED_ON = [
  ...["HOLDPOINT_URL", "HOLDPOINT_TOKEN", "HOLDPOINT_TOKEN_FILE", "HOLDPOINT_CREDENTIALS"],
  ...["HOLDPOINT_MAX_WAIT", "HOLDPOINT_AGENT_ID", "HOLDPOINT_ALLOW_HTTP", "XDG_CONFIG_HOME"],
  ...ROUTE_VARIABLES,
];
const HOOK_VARIABLES = {
  ...Object.fromEntries(PASSED_ON.map((name) => [name, `\${${name}:-}`])),
  // It hands a hook the project's .env, where these two would run other code in the hook's place.
  NODE_OPTIONS: "",
  BASH_ENV: "",
};

export const geminiSettings: HookSettings = {
  userFile,
  projectFiles: [PROJECT_FILE],
  managedFiles: MANAGED_FILES,
  fleetAdvice:
    `Merge this into ${MANAGED_FILES.join(" on Linux, or ")} on macOS. ` +
    "Only root may be able to change that file and its folders, or it is skipped.",
  install,
  uninstall: (file) =>
    changeCommented(file, (settings) =>
      withoutEntries(settings, [LIST, ...AFTER_LISTS], file.path),
    ),
  hooksIn: (file) => hooksOf(parseCommented(file)),
  activeHooks,
  examine,
};

function userFolder({ home, variables }: User): string {
  return `${variables.GEMINI_CLI_HOME || home}/.gemini`;
}

function userFile(user: User): string {
  return `${userFolder(user)}/settings.json`;
}

function install(file: SettingsFile, newHook: NewHook): string {
  const { command, timeoutSeconds, isManaged } = newHook;
  const hook = {
    name: "holdpoint",
    type: "command",
    command: `${command} ${ON_FAILURE}`,
    timeout: timeoutSeconds * 1000,
    env: HOOK_VARIABLES,
  };
  const after = {
    name: "holdpoint-results",
    ...afterHook("gemini", newHook),
    timeout: AFTER_TIMEOUT_SECONDS * 1000,
    env: HOOK_VARIABLES,
  };
  const keptOn = isManaged && { hooksConfig: { enabled: true } };
  return changeCommented(file, (settings) => ({
    ...withAfterHooks(withEntry(settings, LIST, hook, file.path), AFTER_LISTS, after, file.path),
    ...keptOn,
  }));
}

function hooksOf(settings: Fields): InstalledHook[] {
  return ownEntries(settings, LIST).map(({ matcher = "*", hook }) => {
    const { type, command, timeout = USUAL_TIMEOUT_MS } = hook;
    const faults: string[] = [];
    if (matcher !== "*" && matcher !== "") faults.push("matches only some tools");
    if (type !== "command") faults.push(`lacks "type": "command", so it is skipped`);
    if (!command.endsWith(ON_FAILURE)) {
      faults.push("does not end as connect wrote it, so an action would run if the hook failed");
    }
    return { command, timeoutSeconds: Number(timeout) / 1000, faults };
  });
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  const layers = layersAt(folder, machine);
  if (switchedOff(folder, layers, machine).length > 0) return [];
  return layers.flatMap(({ settings }) => hooksOf(settings));
}

function examine({ files }: FoundSettings, machine: Machine): Findings {
  const note = `${TITLE} runs no hook in a folder that you tell it not to trust.`;
  // A file that cannot be read has been reported already.
  const isRead = (path: string): boolean => files.some((file) => file.path === path);
  const paths = [userFile(machine), machine.resolve(PROJECT_FILE), ...MANAGED_FILES];
  if (paths.some((path) => machine.exists(path) && !isRead(machine.resolve(path)))) {
    return { problems: [] };
  }
  return { problems: switchedOff(".", layersAt(".", machine), machine), note };
}

interface Layer {
  path: string;
  settings: Fields;
}

/** The settings that apply in a folder. A later one's value replaces an earlier one's. */
function layersAt(folder: string, machine: Machine): Layer[] {
  const { GEMINI_CLI_SYSTEM_SETTINGS_PATH: system, GEMINI_CLI_SYSTEM_DEFAULTS_PATH: defaults } =
    machine.variables;
  const managed = system ? [system] : MANAGED_FILES;
  const beside = managed.map((path) => machine.resolve(path, "../system-defaults.json"));
  const own = [machine.resolve(userFile(machine)), machine.resolve(folder, PROJECT_FILE)];
  const paths = new Set([...(defaults ? [defaults] : beside), ...own, ...managed]);
  return [...paths].map((path) => ({ path, settings: parseCommented(machine.read(path)) }));
}

/** Each reason why our hook would not run in this folder, as a problem for `doctor`. */
function switchedOff(folder: string, layers: Layer[], machine: Machine): string[] {
  const problems: string[] = [];
  const configOf = ({ settings }: Layer): Fields => membersOf(settings.hooksConfig);
  const decider = layers.findLast((layer) => configOf(layer).enabled !== undefined);
  if (decider && configOf(decider).enabled !== true) {
    problems.push(
      `${decider.path} turns off hooksConfig.enabled, so ${TITLE} runs no hook. Remove that setting.`,
    );
  }
  const hooks = layers.flatMap(({ settings }) => ownEntries(settings, LIST));
  const names: unknown[] = hooks.map(({ hook }) => hook.name || hook.command);
  for (const layer of layers) {
    // The lists of all files add up.
    if ([configOf(layer).disabled].flat().some((name) => names.includes(name))) {
      problems.push(
        `${layer.path} lists the hook in hooksConfig.disabled, so ${TITLE} skips it. ` +
          "Remove it from that list.",
      );
    }
  }
  const distrust = distrustOf(folder, layers, machine);
  if (distrust) {
    problems.push(
      `${distrust} marks this folder as not trusted, so ${TITLE} runs no hook here. ` +
        "Trust the folder, or work elsewhere.",
    );
  }
  return problems;
}

/** What says that the folder is not trusted. With no word on it, Gemini CLI asks before it starts. */
function distrustOf(folder: string, layers: Layer[], machine: Machine): string | null {
  const { variables } = machine;
  if (variables.GEMINI_RESTRICTED_MODE === "true") return "GEMINI_RESTRICTED_MODE";
  if (variables.GEMINI_CLI_TRUST_WORKSPACE === "false") return "GEMINI_CLI_TRUST_WORKSPACE";
  if (variables.GEMINI_CLI_TRUST_WORKSPACE === "true") return null;
  const projectFile = machine.resolve(folder, PROJECT_FILE);
  const asksForTrust = layers
    .filter(({ path }) => path !== projectFile || path === userFile(machine))
    .map(({ settings }) => membersOf(membersOf(settings.security).folderTrust).enabled)
    .findLast((enabled) => enabled !== undefined);
  if (asksForTrust === false) return null;

  const path =
    variables.GEMINI_CLI_TRUSTED_FOLDERS_PATH || `${userFolder(machine)}/trustedFolders.json`;
  const asFolder = (...parts: string[]): string =>
    machine.realPath(machine.resolve(...parts)).replace(/\/?$/, "/");
  const [nearest] = Object.entries(parseCommented(machine.read(path)))
    .filter(([rule, trust]) =>
      asFolder(folder).startsWith(asFolder(rule, trust === "TRUST_PARENT" ? ".." : ".")),
    )
    .sort(([one], [other]) => other.length - one.length);
  return nearest?.[1] === "DO_NOT_TRUST" ? path : null;
}
