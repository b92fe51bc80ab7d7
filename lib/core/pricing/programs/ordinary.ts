// A program that the tables do not know, judged by its words and by the paths that it is given.
import { isWrappedAgent } from "@/lib/core/agents/registry";
import { anyOf } from "@/lib/core/base/patterns";
import { type Effect, effect } from "../effect";
import { SECRET } from "../placeholders";
import { among } from "../word-list";
import { pathMayBe } from "../paths/file-effects";
import { guardPath } from "../paths/gate-paths";
import { isInProject } from "../paths/locate";
import { isDisk } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { readOptions } from "../shell/options";

const DESTRUCTIVE = `
  delete del destroy drop dropdb purge wipe erase truncate nuke terminate teardown obliterate
  decommission deprovision flushall flushdb unpublish rm rmr remove prune expunge revoke shred
  uninstall`;
const DATA =
  "db database databases data schema table tables all cluster prod production factory queue users";
const ASKING = `
  help get list ls show describe search find grep test explain view status log logs add new
  generate create echo say print check lint plan`;

const DESTRUCTIVE_FLAG = anyOf([
  /^-delete$/,
  /^--(destroy|wipe|nuke|purge|drop|truncate)($|-(all|db|data|database|tables?|existing)$)/,
  /^--(factory-reset|overwrite-destination)($|-(all|db|data|database|tables?|existing)$)/,
  /^--delete-(all|data|everything)($|-(all|db|data|database|tables?|existing)$)/,
]);
/** What may stand before a path in an argument: `--out=`, `-o`, `@` or `file://`. */
const PATH_PREFIX = /^(-{0,2}[\w.-]{1,64}=|-[a-zA-Z](?=[/.]))?(@|file:\/\/)?/;
/** Operands past this many are taken for names, and not for subcommands. */
const DEEPEST_SUBCOMMAND = 4;

/** The project's own work: a build, a test, a formatter. */
export function ordinary(call: Call): Effect[] {
  const paths = pathsIn(call.args);
  const isShipping = [call.name, ...call.args.slice(0, 3)].some((word) =>
    /(^|[:_-])(deploy|release|publish|prod|production)($|[:_.-])/.test(word),
  );
  const confined =
    !isShipping &&
    [".", ...paths].every((path) => path === "/dev/null" || isInProject(path, call.context));
  const disks = call.args.filter(
    (arg, at) =>
      /^--?(o|out|output)$/.test(call.args[at - 1] ?? "") && pathMayBe(isDisk, arg, call.context),
  );
  return [
    effect("run", "none", { confined }),
    ...disks.map(() => effect("wipe", "disk_overwrite")),
    ...guardArguments(call, true),
  ];
}

export function unlisted(call: Call): Effect[] {
  const isOnDisk = pathsIn(call.args).some(
    (path) => path.startsWith("/dev/") && pathMayBe(isDisk, path, call.context),
  );
  if (isOnDisk && call.args.some((arg) => /erase|wipe|format|sanitize|destroy|zap/i.test(arg))) {
    return [effect("wipe", "disk_overwrite")];
  }
  // It may be a wrapper, and what follows it a command that the gate must not miss.
  const start = call.args.findIndex((arg) => /(^|\/)holdpoint(\.[cm]js)?$/.test(arg));
  const wrapped =
    start >= 0 &&
    /^(connect|disconnect|update|refresh-hooks|serve|reset-password|restore|holds)$/.test(
      call.args[start + 1] ?? "",
    )
      ? call.run(call.args.slice(start))
      : [];
  const agent = call.args.findIndex(
    (arg, at) => isWrappedAgent(arg) && call.args[at + 1]?.startsWith("-"),
  );
  if (agent >= 0) wrapped.push(...call.run(call.args.slice(agent)));
  return [
    ...wrapped,
    ...(soundsDestructive(call.args) || isDestructiveTask(call.name) ? [destructiveByName()] : []),
    ...ordinary(call),
  ];
}

export function destructiveByName(): Effect {
  return effect("destroy", "destructive_subcommand", {
    why: "Its words say that it deletes or resets something.",
  });
}

/**
 * Whether a subcommand, as in `foo cluster destroy` or `foo delete-volume`, is plainly destructive.
 */
export function soundsDestructive(args: string[]): boolean {
  const { operands, mayBeValue, flags } = readOptions(args);
  if (flags.some(([name]) => DESTRUCTIVE_FLAG.test(name))) return true;
  const namesData = hasAny(DATA, operands.slice(0, DEEPEST_SUBCOMMAND).flatMap(wordsIn));
  let subcommands = 0;
  for (const [position, operand] of operands.entries()) {
    const isInDoubt = mayBeValue[position];
    const words = isInDoubt && /[_-]/.test(operand) ? [] : wordsIn(operand);
    if (!isInDoubt && among(ASKING, words[0] ?? "")) return false;
    if (hasAny(DESTRUCTIVE, words) && !hasAny("cache unused import imports tmp temp", words)) {
      return true;
    }
    if (namesData && hasAny("reset flush clear", words)) return true;
    if (!isInDoubt) subcommands += 1;
    if (subcommands === DEEPEST_SUBCOMMAND) break;
  }
  return false;
}

/**
 * The name of a script or of a task, as in `db:reset` or `drop-database.sh`. Cleaning a build is
 * not one.
 */
export function isDestructiveTask(name: string): boolean {
  const words = wordsIn(name.replace(/\.(sh|py|rb|[cm]?[jt]s)$/, ""));
  if (hasAny("test tests spec check lint cache", words)) return false;
  if (hasAny("destroy nuke wipe teardown", words)) return true;
  const namesData = hasAny(DATA, words) || words.includes("migrate");
  return namesData && hasAny("drop reset purge truncate delete flush fresh", words);
}

/** Any argument may be a path, and a program that is not a plain read may change it. */
export function guardArguments({ args, context }: Call, mayChange: boolean): Effect[] {
  return pathsIn(args).flatMap((path) => guardPath(path, mayChange ? "change" : "read", context));
}

export function carriesSecret({ args, input }: Call): boolean {
  return [input ?? "", ...args].some((text) => text.includes(SECRET));
}

/** `--out=x`, `-o/x`, `@x` and `x:/y` all name x. */
export function pathsIn(args: string[]): string[] {
  return args.flatMap((arg) => {
    const value = arg.replace(PATH_PREFIX, "");
    if (value === "" || value.startsWith("-") || value.includes("\n")) return [];
    return /^[^:]+:\/(?!\/)/.test(value) ? value.split(":", 2) : [value];
  });
}

function hasAny(list: string, words: string[]): boolean {
  return words.some((word) => among(list, word));
}

/** The words of a name such as `db:drop-all` or `deleteVolume`. None for what is no name. */
function wordsIn(operand: string): string[] {
  if (!/^[a-z][\w:-]{0,63}$/i.test(operand)) return [];
  return operand
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[:_-]+/);
}
