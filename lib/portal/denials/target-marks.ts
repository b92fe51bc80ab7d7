// The log is never erased, so it has only keyed hashes of what was denied, and those can only be
// tested for being equal. So a denial leaves a set of marks, and a later action works out which
// marks a denial of something that it touches would have left:
//
//   at P       P was denied, with all in it. Its last name may be a pattern's start or extension
//   wide P     the same, but P holds the project or the agent's folder, where work must go on
//   above P    something below P was denied. P may end in that name's first letter or extension
//   made P     adding P was denied
//   read P     reading P was denied
import { reportedPlace } from "@/lib/core/pricing/reported-place";
import { among } from "@/lib/core/pricing/word-list";
import { textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { filePath } from "./file-targets";
import { readTargets } from "./read-targets";
import type { Target } from "./target";

/** Stands for all targets, in an action that has too many to list. */
export const EVERYTHING = "everything";

const WILDCARD = /[*?[\uFDD0-\uFDD3]/;
/** Of a pattern such as `backup-*`, this much of the start is compared. */
const START_LENGTH = 8;
/** A deeper path counts as the folder at this depth. */
const DEEPEST = 24;
/** Deleting these is everyday work, even after deleting the whole project was denied. */
const BUILD_OUTPUT = `
  node_modules dist build target out coverage tmp .next .turbo .cache .venv __pycache__
  .pytest_cache .mypy_cache`;

/** The marks that a denial of this action leaves. Its harmless parts leave none. */
export function marksLeftBy(envelope: ExactObject): string[] {
  const { cwd, project } = reportedPlace(envelope);
  const workplaces = [cwd, project ?? cwd].map(filePath);
  const all = readTargets(envelope);
  const risky = all.filter(({ isRisky }) => isRisky);
  const changing = all.filter(({ touch }) => touch !== "reads");
  const isRead = textAt(envelope, "action", "verb") === "read";
  const denied = [risky, isRead ? all : changing].find((some) => some.length > 0) ?? [];
  return [...new Set(denied.flatMap((target) => marksOf(target, workplaces)))];
}

/** This action is another route to a denial that left all the marks of any one of these lists. */
export function marksSoughtBy(envelope: ExactObject): string[][] {
  return readTargets(envelope).flatMap(soughtBy);
}

function marksOf({ path, touch }: Target, workplaces: string[][]): string[] {
  const { fixed, pattern } = split(path);
  const narrowed = pattern === null ? null : (startOf(pattern) ?? extensionOf(pattern));
  const whole = narrowed === null ? fixed : [...fixed, narrowed];
  const isWide = workplaces.some((folder) => whole.every((name, at) => folder[at] === name));
  if (touch === "reads") return isWide ? [] : [mark("read", whole)];

  const above = whole.slice(1).flatMap((name, at) => {
    const parent = whole.slice(0, at + 1);
    const hints = [startOf(name, 1), extensionOf(name)].filter((hint) => hint !== null);
    return [parent, ...hints.map((hint) => [...parent, hint])];
  });
  return [
    mark(isWide ? "wide" : "at", whole),
    ...(touch === "creates" ? [mark("made", whole)] : []),
    ...above.map((parent) => mark("above", parent)),
  ];
}

function soughtBy({ path, touch, isSweeping }: Target): string[][] {
  const { fixed, pattern } = split(path);
  const each = (kind: string, paths: string[][]): string[][] =>
    paths.map((one) => [mark(kind, one)]);
  if (touch === "creates") return each("made", [fixed]);
  const folders = fixed.map((_name, at) => fixed.slice(0, at + 1));
  const named = pattern === null ? fixed : [...fixed, pattern];
  const around = [
    ...folders,
    ...named.flatMap((name, at) => patternsFor(name).map((one) => [...named.slice(0, at), one])),
  ];
  if (touch === "reads") return each("read", around);

  const sought = [[EVERYTHING], ...each("at", around)];
  if (pattern !== null) {
    const hints = [startOf(pattern, 1), extensionOf(pattern)].filter((hint) => hint !== null);
    sought.push([fixed, ...hints.map((hint) => [...fixed, hint])].map((one) => mark("above", one)));
  } else if (touch === "removes") {
    sought.push(...each("above", [fixed]), ...each("wide", [fixed]));
  }
  if (isSweeping && !among(BUILD_OUTPUT, path.findLast((name) => !WILDCARD.test(name)) ?? "")) {
    sought.push(...each("wide", folders));
  }
  return sought;
}

/** The names before the first wildcard, and the name that has it. */
function split(path: string[]): { fixed: string[]; pattern: string | null } {
  const names = path.slice(0, DEEPEST);
  const at = names.findIndex((name) => WILDCARD.test(name));
  if (at < 0) return { fixed: names, pattern: null };
  return { fixed: names.slice(0, at), pattern: names[at] ?? null };
}

/** The patterns, as `marksOf` writes them, that this name fits. */
function patternsFor(name: string): string[] {
  const starts = Array.from({ length: START_LENGTH }, (_none, at) => startOf(name, at + 1));
  return [...new Set([...starts, extensionOf(name)])].filter((one) => one !== null);
}

function startOf(name: string, length: number = START_LENGTH): string | null {
  const [start = ""] = name.split(WILDCARD, 1);
  return start === "" ? null : `${start.slice(0, length)}*`;
}

function extensionOf(name: string): string | null {
  const extension = /\.\w{1,12}$/.exec(name.slice(-13))?.[0];
  return extension ? `*${extension}` : null;
}

function mark(kind: string, path: string[]): string {
  return JSON.stringify([kind, ...path]);
}
