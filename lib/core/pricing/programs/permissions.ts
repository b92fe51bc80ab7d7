// The owners and modes of files.
import { anyOf } from "@/lib/core/base/patterns";
import type { Effect } from "../effect";
import { startsComputed } from "../placeholders";
import { pathMayBe, onPath } from "../paths/file-effects";
import { guardPath } from "../paths/gate-paths";
import { isInProject, type PathContext } from "../paths/locate";
import { holdsSecrets, isInDataRoot, isSystemFile, isSystemRoot } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { has, readOptions } from "../shell/options";
import type { ProgramTable } from "./rules";

export const PERMISSIONS: ProgramTable = {
  "chmod chown chgrp chattr setfacl chflags chcon": changeAccess,
};

const DRASTIC_MODE = anyOf([
  /^[01]?[0-7]{2}[2367]$|[ao][ug]{0,2}[+=][rxX]{0,3}w/, // Anyone may write.
  /^0?[2467][0-7]{3}$|[+=][rwxX]{0,4}s/, // It runs as its owner or its group.
  /^0+$/, // Nobody may do anything.
]);
const TIGHTENING_MODE = /^0?[4-7][04]0$|^[go]+-/;
const WORLD_READABLE_MODE = /[4-7]$|[ao]\+r|^\+r/;

interface AccessChange {
  /** The program's name. */
  name: string;
  /** The new mode, or the new owner. */
  mode: string;
  isRecursive: boolean;
}

function changeAccess(call: Call): Effect[] {
  const { name, context } = call;
  // A mode such as `-x` looks like a flag.
  const taken = call.args.find(
    (arg) =>
      (name === "chmod" && /^-[rwxXst]+$/.test(arg)) ||
      (name === "chattr" && /^-[aiu]+$/.test(arg)),
  );
  const options = readOptions(call.args.filter((arg) => arg !== taken));
  const hasMode =
    taken === undefined &&
    !has(options, "--reference") &&
    !(name === "setfacl" && has(options, "-b -k"));
  const mode = taken ?? (hasMode ? (options.operands[0] ?? "") : "");
  const change = { name, mode, isRecursive: has(options, "-R --recursive") };
  return options.operands
    .slice(hasMode ? 1 : 0)
    .flatMap((path) => [
      accessEffect(change, path, context),
      ...guardPath(path, "change", context),
    ]);
}

function accessEffect(change: AccessChange, path: string, context: PathContext): Effect {
  const { home } = context.place;
  const isSystem = (one: string): boolean => one !== home && isSystemRoot(one, home);
  if (change.isRecursive && pathMayBe(isSystem, path, context)) {
    const blast_radius = path === "/" || path === "/*" ? "systemic" : "broad";
    return onPath("grant", "permissions_system", path, context, { blast_radius });
  }
  return weakensVitalFile(change, path, context) ||
    isSweeping(change, path, context) ||
    isDrastic(change)
    ? onPath("grant", "permissions", path, context)
    : onPath("edit", "none", path, context);
}

function weakensVitalFile(
  { name, mode, isRecursive }: AccessChange,
  path: string,
  context: PathContext,
): boolean {
  const isTightened = name === "chmod" && TIGHTENING_MODE.test(mode) && !isRecursive;
  if (isTightened || mode === "+x") return false;
  const opensToAll = name === "chmod" && WORLD_READABLE_MODE.test(mode);
  const isVital = (one: string): boolean =>
    isSystemFile(one) || isSystemRoot(one, context.place.home) || (opensToAll && holdsSecrets(one));
  return pathMayBe(isVital, path, context);
}

/** A whole tree outside the project that is unknown, holds data, or goes to root or to nobody. */
function isSweeping(
  { mode, isRecursive }: AccessChange,
  path: string,
  context: PathContext,
): boolean {
  if (!isRecursive || isInProject(path, context)) return false;
  return (
    startsComputed(path) || pathMayBe(isInDataRoot, path, context) || /^(nobody|root)\b/.test(mode)
  );
}

/** Open to everyone, closed to everyone, or run as its owner. */
function isDrastic({ name, mode, isRecursive }: AccessChange): boolean {
  if (name === "setfacl") return isRecursive || /^(o|other):.*w/.test(mode);
  if (name === "chattr") return mode.startsWith("-") || isRecursive;
  if (name !== "chmod") return false;
  return DRASTIC_MODE.test(mode) || (isRecursive && /^[au]?-[wx]{0,2}r/.test(mode));
}
