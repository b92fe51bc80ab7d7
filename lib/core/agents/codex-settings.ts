// Where Codex's hook is installed, and all that can keep Codex from running it.
import { messageOf, OperatorError } from "@/lib/core/base/errors";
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
import { configFile, followHooks, homeOf, isTrusted, parseConfig } from "./codex-trust";
import { afterHook, hasAfterHooks, withAfterHooks } from "./shared/after-line";
import { callHooksIn, uninstallHooks, withBothHooks } from "./shared/call-and-prompt";
import { isOurs } from "./shared/hook-lists";
import { changeSettings, parseSettings } from "./shared/json-settings";

export const HOOKS_FILE = ".codex/hooks.json";
export const CONFIG_FILE = ".codex/config.toml";
const AFTER_LISTS = [["hooks", "PostToolUse"]];
const MANAGED_FILE = "/etc/codex/hooks.json";
const REQUIREMENTS_FILE = "/etc/codex/requirements.toml";
/** Codex takes an exit 2 for a refusal only if it gives a reason, which a killed hook does not. */
const ALWAYS_A_REASON = "Holdpoint did not let this run.";
const TRUST_STEP = "type /hooks in Codex, and trust and enable it there";

export const codexSettings: HookSettings = {
  userFile,
  projectFiles: [HOOKS_FILE],
  managedFiles: [MANAGED_FILE],
  fleetAdvice:
    `Merge this into ${MANAGED_FILE}, where it needs no trust. So that no user can turn it off, ` +
    `also put hooks = true under [features] in ${REQUIREMENTS_FILE}.`,
  install,
  uninstall: (file) => uninstallHooks(file, AFTER_LISTS),
  hooksIn,
  trust: { file: configFile, follow: followHooks },
  activeHooks,
  examine,
  selfReport: {
    args: ["app-server"],
    requests: (folder) => [
      { id: 1, method: "initialize", params: { clientInfo: { name: "holdpoint", version: "1" } } },
      { method: "initialized" },
      { id: 2, method: "hooks/list", params: { cwds: [folder] } },
    ],
    problemsIn: (reply) => (reply.id === 2 ? reportedProblems(reply) : null),
  },
};

function userFile(user: User): string {
  return `${homeOf(user)}/hooks.json`;
}

function install(file: SettingsFile, hook: NewHook): string {
  const text = changeSettings(file, (settings) => {
    const stray = strayKeyOf(settings);
    if (stray) {
      throw new OperatorError(
        `Codex ignores ${file.path}, since it has ${stray}. Remove that key.`,
      );
    }
    const governing = withBothHooks(settings, hook, file.path, ALWAYS_A_REASON);
    return withAfterHooks(governing, AFTER_LISTS, afterHook("codex", hook), file.path);
  });
  return text.replace(/^\uFEFF/, "");
}

function hooksIn(file: SettingsFile): InstalledHook[] {
  const settings = parseSettings(file);
  const flaw = file.text.startsWith("\uFEFF") ? "a byte order mark" : strayKeyOf(settings);
  const more = flaw ? [`is ignored by Codex, since the file has ${flaw}`] : [];
  return callHooksIn(settings).map((hook) => ({ ...hook, faults: [...hook.faults, ...more] }));
}

export function reportsResults(file: SettingsFile, machine: Machine): boolean {
  if (file.path === MANAGED_FILE) return hasAfterHooks(parseSettings(file), AFTER_LISTS);
  return isTrusted(file, "post_tool_use", machine);
}

function strayKeyOf(settings: Fields): string | undefined {
  const key = Object.keys(settings).find((one) => one !== "hooks" && one !== "description");
  return key === undefined ? undefined : `the key ${JSON.stringify(key)}`;
}

function activeHooks(folder: string, machine: Machine): InstalledHook[] {
  const inProject = foldersDownTo(folder, machine).map((one) => machine.resolve(one, HOOKS_FILE));
  const files = [MANAGED_FILE, machine.resolve(userFile(machine)), ...inProject].map(machine.read);
  return files
    .filter((file) => hooksIn(file).length > 0 && obstacleTo(file, folder, machine) === null)
    .flatMap(hooksIn);
}

function examine({ files, hookFiles, remedyFor }: FoundSettings, machine: Machine): Findings {
  const obstacles = files
    .filter(({ path }) => hookFiles.includes(path))
    .map((file) => {
      try {
        return obstacleTo(file, machine.resolve(), machine, remedyFor(file.path));
      } catch (error) {
        return messageOf(error);
      }
    });
  // One hook that runs is enough.
  const doubts = obstacles.includes(null) ? [] : obstacles.filter((one) => one !== null);
  return { problems: [], doubts: [...new Set(doubts)] };
}

/** Why Codex, started in this folder, would skip our hook in this file. Null if it would not. */
function obstacleTo(
  file: SettingsFile,
  folder: string,
  machine: Machine,
  remedy: string = "",
): string | null {
  const switchedOff = fileThatTurnsHooksOff(folder, machine);
  if (switchedOff) {
    return `${switchedOff} turns the feature “hooks” off, so Codex runs none. Remove that setting.`;
  }
  if (file.path === MANAGED_FILE) return null;
  if (parseConfig(machine.read(REQUIREMENTS_FILE)).allow_managed_hooks_only === true) {
    return (
      `${REQUIREMENTS_FILE} allows managed hooks only. ` +
      "Ask its owner to add what connect --managed prints."
    );
  }
  // Trusting a project also starts its MCP servers, so that is left to the developer.
  if (file.path !== machine.resolve(userFile(machine)) && !trustsProject(folder, machine)) {
    return (
      `Codex skips the hook in ${file.path} until it trusts this project. ` +
      "One step is left: start codex here, and trust the folder when it asks."
    );
  }
  if (isTrusted(file, "pre_tool_use", machine)) return null;
  return (
    `Codex skips the hook in ${file.path}, since ${configFile(machine)} does not trust it as it ` +
    `now stands, or turns it off. ${remedy} Or ${TRUST_STEP}.`
  );
}

/** Of the layers of Codex's settings, the last that names the feature decides. */
function fileThatTurnsHooksOff(folder: string, machine: Machine): string | undefined {
  const inProject = trustsProject(folder, machine) ? foldersDownTo(folder, machine) : [];
  const layers = [
    "/etc/codex/config.toml",
    configFile(machine),
    ...inProject.map((one) => machine.resolve(one, CONFIG_FILE)),
    "/etc/codex/managed_config.toml",
    REQUIREMENTS_FILE,
  ].map((path) => {
    const { hooks, codex_hooks } = membersOf(parseConfig(machine.read(path)).features);
    return { path, isOn: hooks ?? codex_hooks };
  });
  const last = layers.findLast(({ isOn }) => isOn !== undefined);
  return last?.isOn === false ? last.path : undefined;
}

function trustsProject(folder: string, machine: Machine): boolean {
  const projects = membersOf(parseConfig(machine.read(configFile(machine))).projects);
  const levels = [folder, machine.repositoryOf(folder) ?? folder].map(
    (one) => membersOf(projects[one]).trust_level,
  );
  return levels.find((level) => level !== undefined) === "trusted";
}

/** From the root of the folder's repository. */
function foldersDownTo(folder: string, machine: Machine): string[] {
  const parent = machine.resolve(folder, "..");
  const isTop = folder === (machine.repositoryOf(folder) ?? folder) || parent === folder;
  return isTop ? [folder] : [...foldersDownTo(parent, machine), folder];
}

/** From Codex's own list of the hooks that it finds in this folder. */
function reportedProblems({ result }: Fields): string[] {
  const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const { hooks, warnings } = membersOf(listOf(membersOf(result).data)[0]);
  const ours = listOf(hooks)
    .filter(isOurs)
    .filter(({ eventName }) => eventName === "preToolUse");
  const isRun = ({ enabled, trustStatus }: Fields): boolean =>
    enabled === true && (trustStatus === "trusted" || trustStatus === "managed");
  if (ours.some(isRun)) return [];
  if (ours.length > 0) {
    return [`Codex says that it skips the hook. One step is left: ${TRUST_STEP}.`];
  }
  const said = listOf(warnings).map((warning) => ` It warns: ${JSON.stringify(warning)}`);
  return [`Codex does not list the hook here, so it is not governed.${said.join("")}`];
}
