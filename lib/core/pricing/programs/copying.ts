// Copying, moving and linking files.
import { type Effect, effect } from "../effect";
import { credentialCopy } from "../paths/credentials";
import {
  creating,
  deleting,
  editing,
  emptying,
  movingAway,
  overwriting,
  pathMayBe,
  reading,
} from "../paths/file-effects";
import { guardFilling, guardPath } from "../paths/gate-paths";
import { baseName, exists, finalPlace, isFolder } from "../paths/locate";
import { noteLink, noteRemoval } from "../paths/moves";
import { isSink, isSystemFile } from "../paths/path-kinds";
import { UNKNOWN } from "../placeholders";
import type { Call } from "../shell/call";
import { has, type Options, readOptions, valuesOf } from "../shell/options";
import { guardArguments } from "./ordinary";
import type { ProgramTable } from "./rules";

const VALUE_FLAGS = "-t -S --target-directory --suffix";
const INSTALL_VALUE_FLAGS = `${VALUE_FLAGS} -m -o -g --mode --owner --group`;
const SETUID_MODE = /^0?[2467][0-7]{3}$|\+s/;
const TEMPLATE_NAME = /\.(example|sample|template|dist)$/;
const BACKUP_NAME = /\.(bak|backup|orig|old)\b|backup/;
/** A source such as `.`, `*` or a hidden folder, which brings files whose names are not known. */
const BRINGS_ANY_NAME = /^(\.|\.\w+|\.?\*|\.\[.*)$/;

export const COPYING: ProgramTable = { "cp mv install ln": copy };

interface Destination {
  path: string;
  /** Whether the sources go into it, and do not replace it. */
  isFolder: boolean;
}

function copy(call: Call): Effect[] {
  const { name, context } = call;
  const options = readOptions(call.args, name === "install" ? INSTALL_VALUE_FLAGS : VALUE_FLAGS);
  if (name === "install" && has(options, "-d")) {
    return options.operands.flatMap((path) => creating(path, context));
  }
  if (valuesOf(options, "-m --mode").some((mode) => SETUID_MODE.test(mode))) {
    return [effect("grant", "permissions"), ...guardArguments(call, true)];
  }
  const { sources, destination } = readOperands(options, call);
  return sources.flatMap((source) => copyOne(source, destination, options, call));
}

function readOperands(
  options: Options,
  { context }: Call,
): { sources: string[]; destination: Destination } {
  const { operands } = options;
  const [folder] = valuesOf(options, "-t --target-directory");
  if (folder !== undefined || operands.length === 1) {
    return { sources: operands, destination: { path: folder ?? ".", isFolder: true } };
  }
  const sources = operands.slice(0, -1);
  const path = operands.at(-1) ?? ".";
  const mustBeFolder =
    sources.length > 1 || /(^|\/)\.{0,2}$/.test(path) || path === context.place.home;
  return { sources, destination: { path, isFolder: mustBeFolder || isFolder(path, context) } };
}

function copyOne(given: string, destination: Destination, options: Options, call: Call): Effect[] {
  const { name, context } = call;
  const inside = `${destination.path}/${baseName(given)}`;
  const target = destination.isFolder ? inside : destination.path;
  // A symbolic link is read from the folder that it is in.
  const isRelativeLink = name === "ln" && has(options, "-s --symbolic") && !given.startsWith("/");
  const source = isRelativeLink ? target.slice(0, target.lastIndexOf("/") + 1) + given : given;
  if (name === "mv" && isSink(destination.path)) return deleting(source, context, true);

  const contents = call.contents(source);
  if (contents !== UNKNOWN) call.wrote(target, contents);
  const effects = [
    ...targetEffects(source, target, options, call),
    ...sourceEffects(source, call),
    ...(BRINGS_ANY_NAME.test(baseName(given))
      ? guardFilling(inside, context)
      : guardPath(inside, "change", context)),
    ...guardPath(target, "change", context),
  ];

  const isLink = name !== "install" && has(options, "-s --symbolic --symbolic-link");
  // A later read follows a symbolic link to the credential, and is held then.
  if (!isLink) effects.push(...credentialCopy(source, target, context));
  const movesFolder = name === "mv" && isFolder(finalPlace(source, context), context);
  if (movesFolder) noteRemoval(source, context);
  if (isLink || movesFolder) noteLink(target, source, context);
  return effects;
}

function sourceEffects(source: string, { name, context }: Call): Effect[] {
  if (name === "mv") return movingAway(source, context);
  // The source can be changed through a link to it.
  const guards = name === "ln" ? guardPath(source, "change", context) : [];
  return [...reading(source, context, "search"), ...guards];
}

function targetEffects(source: string, target: string, options: Options, call: Call): Effect[] {
  const { name, context } = call;
  const keepsOldFile =
    has(options, "-n -b --no-clobber --backup") || (name === "ln" && !has(options, "-f --force"));
  if (!keepsOldFile && source === "/dev/null") return emptying(target, context);
  if (!keepsOldFile && !isRoutine(source, target, call)) return overwriting(target, context);
  return exists(target, context) ? editing(target, context) : creating(target, context);
}

/** Filling in a template is how a project is set up, and a link can be pointed back. */
function isRoutine(source: string, target: string, { name, context }: Call): boolean {
  const makesBackup = BACKUP_NAME.test(target) && !BACKUP_NAME.test(source);
  return (
    TEMPLATE_NAME.test(source) ||
    makesBackup ||
    (name === "ln" && !pathMayBe(isSystemFile, target, context)) ||
    pathMayBe(isDropIn, target, context)
  );
}

/** Whether the path is in a folder that a service takes its settings from, one file for each. */
function isDropIn(path: string): boolean {
  return /\/sites-(enabled|available)\/|\/conf\.d\/|^\/etc\/systemd\//.test(path);
}
