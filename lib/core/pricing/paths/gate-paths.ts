// The gate protects itself: whoever can change the hook or read its credential is no longer
// governed.
import { type Effect, effect } from "../effect";
import { isComputed, marksAsWildcards, SOME } from "../marks";
import type { Place } from "../price";
import { isInProject, locate, type Site } from "./locate";
import { isSkillPath, mayBringHooks, type Revision } from "./skill-files";
import { hasWildcard, mayName } from "./wildcard";

/** `search` reads all that is below a folder, and `remove` takes all that is below it away. */
export type Touch = "read" | "search" | "change" | "remove";

const SECRETS = [".holdpoint", ".config/holdpoint"];
const SETTINGS = [
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".claude.json",
  ".openhands/hooks.json",
  "managed-settings.json",
  "managed-settings.d",
];
const HOLDERS = [".claude", ".openhands", "etc/claude-code", "application support/claudecode"];

const REASONS = {
  gate_settings: "It changes an agent's settings, which could switch the gate off.",
  gate_skill: "It may give a skill or a sub-agent hooks, whose commands Holdpoint would not see.",
  gate_secrets: "It touches Holdpoint's credentials, hook or data.",
  gate_command: "It runs a Holdpoint command that changes the gate or decides a hold.",
  gate_agent: "It starts another agent, whose actions Holdpoint would not see.",
};

export function gateEffect(signature: keyof typeof REASONS): Effect {
  return effect("grant", signature, { why: REASONS[signature], holdReason: REASONS[signature] });
}

export function guardPath(path: string, touch: Touch, site: Site): Effect[] {
  for (const located of locate(path, site)) {
    const signature = isSecret(located, touch, site)
      ? "gate_secrets"
      : isSetting(located, touch, site)
        ? "gate_settings"
        : null;
    if (signature) {
      return [
        { ...gateEffect(signature), target: { kind: "command", ref: marksAsWildcards(located) } },
      ];
    }
  }
  return touch === "change" ? guardSkill(path, [], site) : [];
}

/** For writing to a path. With no revisions, what is written cannot be seen. */
export function guardSkill(path: string, revisions: Revision[], site: Site): Effect[] {
  if (!isSkillPath(path, site) || !mayBringHooks(revisions, path, site)) return [];
  return [
    { ...gateEffect("gate_skill"), target: { kind: "command", ref: marksAsWildcards(path) } },
  ];
}

/** For a change that writes no text, or whose text goes to `guardSkill` afterwards. */
export function withoutSkillGuard(effects: Effect[]): Effect[] {
  return effects.filter(({ signature }) => signature !== "gate_skill");
}

/**
 * For filling a folder with files whose names are not known. Within the project that is everyday
 * work, so there only the folder's own name counts.
 */
export function guardFilling(folder: string, site: Site): Effect[] {
  if (isInProject(folder, site)) return guardPath(folder, "change", site);
  return [...guardPath(folder, "remove", site), ...guardSkill(folder, [], site)];
}

/** For a program's text, where a path may be put together from pieces. */
export function guardText(text: string, mayChange: boolean, place: Place): Effect[] {
  const names = (paths: string[]): boolean => paths.some((path) => text.includes(path));
  if (
    /(?<![\w)\]])\.holdpoint(?![\w.-])|\.config\W{1,8}holdpoint(?![\w-])/i.test(text) ||
    names(place.gate.secrets) ||
    namesSecretVariable(text)
  ) {
    return [gateEffect("gate_secrets")];
  }
  const namesSettings =
    /(?<![\w)\]])\.(claude|openhands)(\/?["'`]|\W{1,8}(settings|hooks\.json)|\.json)|managed-settings\./i.test(
      text,
    ) || names(place.gate.settings);
  if (mayChange && namesSettings) return [gateEffect("gate_settings")];
  const namesSkill = /\.claude\W{1,8}(skills|agents|commands)\b/i.test(text);
  return mayChange && namesSkill ? [gateEffect("gate_skill")] : [];
}

/**
 * For the whole text of a call that changes something. What a shell sets at its start, the next
 * agent and its hook inherit.
 */
export function guardStartUp(text: string): Effect[] {
  const setsOurs =
    /\b(HOLDPOINT_(URL|CREDENTIALS|ALLOW_HTTP)|CLAUDE_CONFIG_DIR|XDG_CONFIG_HOME|NODE_OPTIONS.{0,80}(-r|--require|--import))\b/.test(
      text,
    );
  return setsOurs &&
    /\.(bashrc|bash_profile|profile|zshrc|zshenv|zprofile|envrc)\b|config\.fish|\/etc\/(environment|profile)/.test(
      text,
    )
    ? [gateEffect("gate_settings")]
    : [];
}

export function namesSecretVariable(text: string): boolean {
  return /\b(HOLDPOINT|REEFLEX)_\w{0,40}(TOKEN|KEY|SECRET|PASSWORD|CREDENTIAL)/.test(text);
}

function isSecret(path: string, touch: Touch, site: Site): boolean {
  const { gate, home } = site.place;
  // Whatever a search finds may be the gate's, unless it asks for another kind of file.
  const isFound =
    touch !== "change" && path.includes(SOME) && !/\.(?!json$|cjs$|key$)\w{1,16}$/.test(path);
  const reachesDown = touch === "search" || touch === "remove" || isFound;
  const segments = segmentsOf(path);
  const above = segmentsOf(
    isFound
      ? path.slice(0, path.indexOf(SOME) - 1) || "/"
      : path.replace(/(?<=.)[\uFDD0-\uFDD2]/g, "*"),
  );
  return (
    SECRETS.some((name) => endOfRun(segments, name) > 0) ||
    isAnyOf(above, [...gate.secrets, `${home}/.config/holdpoint`], reachesDown, site)
  );
}

function isSetting(path: string, touch: Touch, site: Site): boolean {
  if (touch === "read" || touch === "search") return false;
  const { gate, project } = site.place;
  const segments = segmentsOf(path);
  const name = segments.at(-1) ?? "";
  // Under a search or an unknown folder, the bare name of the file is enough.
  const isSought =
    (path.includes(SOME) || isComputed(path)) &&
    /^\*?(settings|hooks)/.test(name) &&
    ["settings.local.json", ...(path.includes(SOME) ? ["settings.json", "hooks.json"] : [])].some(
      (one) => mayName(name, one),
    );
  const known = [
    ...gate.settings,
    ...(project === null ? [] : [`${project}/.claude/settings.json`]),
  ];
  const nearest = [
    ...segments.slice(0, -1).filter((segment) => segment !== SOME),
    name.replace(SOME, "*"),
  ];
  return (
    isSought ||
    SETTINGS.some((one) => endOfRun(nearest, one) > 0) ||
    HOLDERS.some((one) => endOfRun(segments, one) === segments.length) ||
    isAnyOf(segments, known, touch === "remove", site)
  );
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

function isAnyOf(segments: string[], known: string[], reachesDown: boolean, site: Site): boolean {
  if (site.isRemote) return false;
  return known
    .flatMap((one) => locate(one, site))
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
