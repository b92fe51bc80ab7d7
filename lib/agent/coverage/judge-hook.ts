// Whether a connected agent still has its hook. It is judged where `connect` put it, so the answer
// does not depend on the folder or the variables of whoever asks.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { readHookCommand } from "@/lib/agent/hook/hook-command";
import { faultsOf } from "@/lib/agent/hook/hook-faults";
import { machine } from "@/lib/agent/hook/machine";
import type { InstalledHook, Machine, User } from "@/lib/core/agents/adapter";
import { type Agent, agentNamed } from "@/lib/core/agents/registry";
import type { HookState } from "@/lib/core/protocol/coverage";
import { type Connected, placeOf, plainUser } from "./connections";
import { stampOf } from "./memory";

/** A file that is blank or unreadable may be halfway through being saved, but not for longer. */
export const SETTLE_MS = 60_000;
/** A folder with no settings of its own. */
export const NO_PROJECT = "/nonexistent/holdpoint";

const WORST_FIRST = ["removed", "off", null, "faulty", "sound"] as const;
const MOST_OFF_IN = 20;

export interface Judgement {
  /** Null if it cannot be told now. */
  state: HookState | null;
  /** The file that its hook runs. */
  client?: string;
  worked: string[];
  offIn: string[];
}

/** Notes each file that a judgement rests on. */
export class Watch {
  readonly stamps: Record<string, string> = {};
  /** Those that were sought in a project, relative to it. */
  readonly projectFiles = new Set<string>();
  isUnsettled = false;

  /** Called before the file is read, so that a change in between shows at the next call. */
  note(path: string): void {
    if (path.startsWith(`${NO_PROJECT}/`)) this.projectFiles.add(path.slice(NO_PROJECT.length + 1));
    else this.stamps[path] ??= stampOf(path);
  }
}

interface Look {
  /** Null if a file could not be read. */
  hooks: InstalledHook[] | null;
  paths: string[];
  /** A file was changed just now, and is blank or may be the one that could not be read. */
  isMidSave: boolean;
}

export function judgeHook(connected: Connected, project: string, watch: Watch): Judgement {
  const agent = agentNamed(connected.kind);
  watch.note(connected.path);
  // With no file on record, a fleet's settings may have the hook.
  const files =
    connected.files.length > 0 ? connected.files : [agent.settings.userFile(plainUser())];
  const places = files.map((file) => judgePlace(agent, connected, resolve(file), watch));
  const states = places.map(({ state }) => state);
  const worked = places.filter(({ hasWorked }) => hasWorked).map(({ file }) => file);
  const [hook] = places.flatMap(({ hooks }) => hooks);
  const programs = hook ? readHookCommand(hook.command).programs : [];
  for (const path of programs) watch.note(path);

  const everywhere = places.find((place) => place.project === null && place.hooks.length > 0);
  const offIn = everywhere
    ? projectsThatSwitchOff(agent, everywhere.user, connected.offIn, project, watch)
    : connected.offIn;
  if (everywhere && offIn.length > 0) states.push("off");
  if (hook && !connected.credentials) states.push("faulty");
  const worst = WORST_FIRST.find((state) => states.includes(state));
  return { state: worst === undefined ? "none" : worst, client: programs.at(-1), worked, offIn };
}

function judgePlace(
  agent: Agent,
  connected: Connected,
  file: string,
  watch: Watch,
): ReturnType<typeof placeOf> & {
  file: string;
  state: HookState | null;
  hooks: InstalledHook[];
  hasWorked: boolean;
} {
  const { user, project } = placeOf(connected, file);
  const hasWorked = connected.worked.includes(file);
  const place = { user, project, file, hooks: [], hasWorked };
  watch.note(file);
  if (project !== null && !existsSync(project)) return { ...place, state: "none" };

  const { hooks, paths, isMidSave } = look(agent, user, project ?? NO_PROJECT, watch);
  if (hooks?.length) {
    const isSound = hooks.some((hook) => faultsOf(agent, hook).length === 0);
    return { ...place, hooks, hasWorked: true, state: isSound ? "sound" : "faulty" };
  }
  if (!hasWorked && !connected.files.includes(file)) return { ...place, state: "none" };

  const inFile = countHooks(agent, file);
  const isManaged = agent.settings.managedFiles.some(
    (one) => paths.includes(one) && countHooks(agent, one),
  );
  // `connect` records a file before it writes the hook there.
  const isConnecting = !hasWorked && inFile === 0 && isFresh(connected.path);
  if (isMidSave || isConnecting) {
    watch.isUnsettled = true;
    return { ...place, state: null };
  }
  if (inFile === 0 && !isManaged) return { ...place, state: "removed" };
  if (inFile === null) return { ...place, state: "off" };
  if (hooks === null) return { ...place, state: "faulty" };
  if (hasWorked || project === null) return { ...place, state: "off" };
  // A project's hook may still wait to be trusted, in a file that only the agent's variables find.
  return { ...place, state: connected.users[file] ? "faulty" : null };
}

/** Of those that did, and the current one. Working elsewhere does not switch a hook on again. */
function projectsThatSwitchOff(
  agent: Agent,
  user: User,
  before: string[],
  current: string,
  watch: Watch,
): string[] {
  const shared = look(agent, user, NO_PROJECT, watch).paths;
  const switchesOff = (project: string): boolean => {
    const { hooks, isMidSave } = look(agent, user, project, new Watch());
    if (isMidSave) watch.isUnsettled = true;
    if (hooks === null || isMidSave) return before.includes(project);
    // A folder that its user has merely not trusted switches nothing off by its own settings.
    const isOwn = (path: string): boolean => !shared.includes(path);
    return hooks.length === 0 && !!look(agent, user, project, new Watch(), isOwn).hooks?.length;
  };
  const projects = [...new Set([...before, current])].filter(switchesOff).slice(0, MOST_OFF_IN);
  for (const project of projects) look(agent, user, project, watch);
  return projects;
}

/** The hooks that the agent would run, if this user started it in this folder. */
export function look(
  agent: Agent,
  user: User,
  folder: string,
  watch: Watch,
  isHidden: (path: string) => boolean = () => false,
): Look {
  const paths: string[] = [];
  const blank: string[] = [];
  const isShown = (path: string): boolean => {
    watch.note(path);
    paths.push(path);
    return !isHidden(path);
  };
  const view: Machine = {
    ...machine,
    ...user,
    exists: (path) => isShown(path) && machine.exists(path),
    read(path) {
      const file = isShown(path) ? machine.read(path) : { path, text: "" };
      if (file.text.trim() === "") blank.push(path);
      return file;
    },
  };
  try {
    const hooks = agent.settings.activeHooks(folder, view);
    return { hooks, paths, isMidSave: blank.some(isFresh) };
  } catch {
    return { hooks: null, paths, isMidSave: paths.some(isFresh) };
  }
}

/** Null if the file cannot be read. */
export function countHooks({ settings }: Agent, file: string): number | null {
  try {
    return settings.hooksIn(machine.read(file)).length;
  } catch {
    return null;
  }
}

function isFresh(path: string): boolean {
  return stampOf(path) !== "" && Math.abs(Date.now() - statSync(path).mtimeMs) < SETTLE_MS;
}
