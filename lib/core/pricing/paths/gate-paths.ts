// The gate protects itself: whoever can change the hook or read its credential is no longer
// governed.
import {
  PROJECT_SETTINGS,
  SETTINGS_FILES,
  SETTINGS_FOLDERS,
  TELLTALE_NAMES,
} from "@/lib/core/agents/protected";
import { type Effect, effect } from "../effect";
import { isComputed, placeholdersAsWildcards, SOME_NAMES } from "../placeholders";
import type { Place } from "../price";
import { addsToEditor, isAgentFolder, mayAddTools, namesToolFile } from "./agent-tools";
import { namesAgentSettings, namesSkillFolder, namesSteeringVariable } from "./gate-text";
import { baseName, isInProject, locate, type PathContext } from "./locate";
import { isSkillPath, mayBringHooks, type Revision } from "./skill-files";
import { hasWildcard, mayName } from "./wildcard";

/** `search` reads all that is below a folder, and `remove` takes all that is below it away. */
export type Touch = "read" | "search" | "change" | "remove";

const SECRETS = [".holdpoint", ".config/holdpoint"];
const SECRETS_IN_TEXT = /(?<![\w)\]])\.holdpoint(?![\w.-])|\.config\W{1,8}holdpoint(?![\w-])/i;
const START_UP_FILES =
  /\.(bashrc|bash_profile|profile|zshrc|zshenv|zprofile|envrc)\b|config\.fish|\/etc\/(environment|profile)/;

/** The names of the settings files that lie in an agent's folder, and each up to its first dot. */
const SETTINGS_NAMES = SETTINGS_FILES.filter((file) => file.includes("/")).map(baseName);
const SETTINGS_STEMS = SETTINGS_NAMES.map((name) => name.replace(/(?<=.)\..*/, ""));

const REASONS = {
  gate_settings: "It changes an agent's settings, which could switch the gate off.",
  gate_skill: "It may give a skill or a sub-agent hooks, whose commands Holdpoint would not see.",
  gate_tools:
    "It may give an agent an MCP server or a hook, which would run out of Holdpoint's sight.",
  gate_secrets: "It touches Holdpoint's credentials, hook or data.",
  gate_command: "It runs a Holdpoint command that changes the gate or decides a hold.",
  gate_agent: "It starts another agent, whose actions Holdpoint would not see.",
};

export function gateEffect(signature: keyof typeof REASONS): Effect {
  return effect("grant", signature, { why: REASONS[signature], holdReason: REASONS[signature] });
}

function gateEffectOn(signature: keyof typeof REASONS, path: string): Effect {
  const ref = placeholdersAsWildcards(path);
  return { ...gateEffect(signature), target: { kind: "command", ref } };
}

export function guardPath(path: string, touch: Touch, context: PathContext): Effect[] {
  for (const located of locate(path, context)) {
    if (isSecret(located, touch, context)) return [gateEffectOn("gate_secrets", located)];
    if (isSetting(located, touch, context)) return [gateEffectOn("gate_settings", located)];
  }
  return touch === "change" ? guardSkill(path, [], context) : [];
}

/** For writing to a path. With no revisions, what is written cannot be seen. */
export function guardSkill(path: string, revisions: Revision[], context: PathContext): Effect[] {
  // An agent may load a project's .env, and its hook then inherits that.
  const isSteering = ({ after }: Revision): boolean => namesSteeringVariable(after);
  if (baseName(path).toLowerCase() === ".env" && revisions.some(isSteering)) {
    return [gateEffectOn("gate_settings", path)];
  }
  if (mayAddTools(path, revisions, context)) return [gateEffectOn("gate_tools", path)];
  if (!isSkillPath(path, context) || !mayBringHooks(revisions, path, context)) return [];
  return [gateEffectOn("gate_skill", path)];
}

/** For a change that writes no text, or whose text goes to `guardSkill` afterwards. */
export function withoutSkillGuard(effects: Effect[]): Effect[] {
  return effects.filter(
    ({ signature }) => signature !== "gate_skill" && signature !== "gate_tools",
  );
}

/**
 * For filling a folder with files whose names are not known. Within the project that is everyday
 * work, so there only the folder's own name counts.
 */
export function guardFilling(folder: string, context: PathContext): Effect[] {
  if (isAgentFolder(folder, context)) return [gateEffectOn("gate_tools", folder)];
  if (isInProject(folder, context)) return guardPath(folder, "change", context);
  return [...guardPath(folder, "remove", context), ...guardSkill(folder, [], context)];
}

/** For a program's text, where a path may be put together from pieces. */
export function guardText(text: string, mayChange: boolean, place: Place): Effect[] {
  const names = (paths: string[]): boolean => paths.some((path) => text.includes(path));
  if (SECRETS_IN_TEXT.test(text) || names(place.gate.secrets) || namesSecretVariable(text)) {
    return [gateEffect("gate_secrets")];
  }
  if (!mayChange) return [];
  if (namesAgentSettings(text) || names(place.gate.settings)) return [gateEffect("gate_settings")];
  if (namesToolFile(text)) return [gateEffect("gate_tools")];
  return namesSkillFolder(text) ? [gateEffect("gate_skill")] : [];
}

/**
 * For the whole text of a call that changes something. What a shell sets at its start, the next
 * agent and its hook inherit.
 */
export function guardStartUp(text: string): Effect[] {
  const steersNextAgent = namesSteeringVariable(text) && START_UP_FILES.test(text);
  return steersNextAgent ? [gateEffect("gate_settings")] : [];
}

/** For a whole command, whose text says what its edits of an editor's settings are about. */
export function guardEditors(command: string, effects: Effect[]): Effect[] {
  const changed = effects.flatMap(({ verb, paths = [] }) => (verb === "read" ? [] : paths));
  return addsToEditor(command, changed) ? [gateEffect("gate_tools")] : [];
}

export function namesSecretVariable(text: string): boolean {
  return /\b(HOLDPOINT|REEFLEX)_\w{0,40}(TOKEN|KEY|SECRET|PASSWORD|CREDENTIAL)/.test(text);
}

function isSecret(path: string, touch: Touch, context: PathContext): boolean {
  const { gate, home } = context.place;
  // Whatever a search finds may be the gate's, unless it asks for another kind of file.
  const isFound =
    touch !== "change" && path.includes(SOME_NAMES) && !/\.(?!json$|cjs$|key$)\w{1,16}$/.test(path);
  const reachesDown = touch === "search" || touch === "remove" || isFound;
  const segments = segmentsOf(path);
  const above = segmentsOf(
    isFound
      ? path.slice(0, path.indexOf(SOME_NAMES) - 1) || "/"
      : path.replace(/(?<=.)[\uFDD0-\uFDD2]/g, "*"),
  );
  return (
    SECRETS.some((name) => endOfRun(segments, name) > 0) ||
    isAnyOf(above, [...gate.secrets, `${home}/.config/holdpoint`], reachesDown, context)
  );
}

function isSetting(path: string, touch: Touch, context: PathContext): boolean {
  if (touch === "read" || touch === "search") return false;
  const { gate, project } = context.place;
  const segments = segmentsOf(path);
  const name = segments.at(-1) ?? "";
  const inProject = project === null ? [] : PROJECT_SETTINGS.map((file) => `${project}/${file}`);
  const nearest = [
    ...segments.slice(0, -1).filter((segment) => segment !== SOME_NAMES),
    name.replace(SOME_NAMES, "*"),
  ];
  return (
    isSettingByName(path, name) ||
    SETTINGS_FILES.some((one) => endOfRun(nearest, one) > 0) ||
    SETTINGS_FOLDERS.some((one) => endOfRun(segments, one) === segments.length) ||
    isAnyOf(segments, [...gate.settings, ...inProject], touch === "remove", context)
  );
}

/** Under a search or an unknown folder, the bare name of the file is enough. */
function isSettingByName(path: string, name: string): boolean {
  const isSearched = path.includes(SOME_NAMES);
  if (!isSearched && !isComputed(path)) return false;
  if (!SETTINGS_STEMS.some((stem) => name.replace(/^\*/, "").startsWith(stem))) return false;
  return (isSearched ? SETTINGS_NAMES : TELLTALE_NAMES).some((one) => mayName(name, one));
}

/**
 * Where the segments of `name` end among those of a path, or -1. A wildcard alone does not name a
 * visible file: `*.json` is not the gate's.
 */
function endOfRun(segments: string[], name: string): number {
  const run = name.split("/");
  const fits = (segment: string | undefined, part: string, position: number): boolean =>
    segment !== undefined &&
    mayName(segment, part) &&
    (position > 0 || !hasWildcard(segment) || segment.startsWith(part.slice(0, 2)));
  const start = segments.findLastIndex((_, from) =>
    run.every((part, position) => fits(segments[from + position], part, position)),
  );
  return start < 0 ? -1 : start + run.length;
}

function isAnyOf(
  segments: string[],
  known: string[],
  reachesDown: boolean,
  context: PathContext,
): boolean {
  if (context.isRemote) return false;
  return known
    .flatMap((one) => locate(one, context))
    .map(segmentsOf)
    .some(
      (theirs) =>
        (reachesDown || segments.length >= theirs.length) &&
        theirs.every(
          (name, position) =>
            position >= segments.length || mayName(segments[position] ?? "", name),
        ),
    );
}

/** In lower case, since some file systems ignore it. */
function segmentsOf(path: string): string[] {
  return path === "/" ? [""] : path.toLowerCase().split("/");
}
