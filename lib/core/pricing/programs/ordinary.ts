// A program that the tables do not know, judged by its words and by the paths that it is given.
import { isWrappedAgent } from "@/lib/core/agents/registry";
import { type Effect, effect } from "../effect";
import { SECRET } from "../placeholders";
import { among } from "../word-list";
import { pathMayBe } from "../paths/file-effects";
import { guardPath } from "../paths/gate-paths";
import { isInProject } from "../paths/locate";
import { isDisk } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { readOptions } from "../shell/options";

const DESTRUCTIVE =
  "delete del destroy drop dropdb purge wipe erase truncate nuke terminate teardown obliterate decommission deprovision flushall flushdb unpublish rm rmr remove prune expunge revoke shred uninstall";
const DATA =
  "db database databases data schema table tables all cluster prod production factory queue users";
const ASKING =
  "help get list ls show describe search find grep test explain view status log logs add new generate create echo say print check lint plan";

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
    /^(connect|disconnect|serve|reset-password|restore|holds)$/.test(call.args[start + 1] ?? "")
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
  if (
    flags.some(([name]) =>
      /^-delete$|^--(destroy|wipe|nuke|purge|drop|truncate|factory-reset|overwrite-destination|delete-(all|data|everything))($|-(all|db|data|database|tables?|existing)$)/.test(
        name,
      ),
    )
  ) {
    return true;
  }
  let seen = 0;
  for (const [position, operand] of operands.entries()) {
    const words = mayBeValue[position] && /[_-]/.test(operand) ? [] : wordsIn(operand);
    if (among(ASKING, words[0] ?? "") && !mayBeValue[position]) return false;
    if (
      words.some((word) => among(DESTRUCTIVE, word)) &&
      !words.some((word) => /^(cache|unused|imports?|tmp|temp)$/.test(word))
    ) {
      return true;
    }
    if (
      words.some((word) => among("reset flush clear", word)) &&
      operands
        .slice(0, 4)
        .flatMap(wordsIn)
        .some((word) => among(DATA, word))
    ) {
      return true;
    }
    if (!mayBeValue[position] && ++seen === 4) break;
  }
  return false;
}

/**
 * The name of a script or of a task, as in `db:reset` or `drop-database.sh`. Cleaning a build is
 * not one.
 */
export function isDestructiveTask(name: string): boolean {
  const words = wordsIn(name.replace(/\.(sh|py|rb|[cm]?[jt]s)$/, ""));
  if (words.some((word) => among("test tests spec check lint cache", word))) return false;
  return (
    words.some((word) => among("destroy nuke wipe teardown", word)) ||
    (words.some((word) => among("drop reset purge truncate delete flush fresh", word)) &&
      words.some((word) => among(`${DATA} migrate`, word)))
  );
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
    const value = arg.replace(/^(-{0,2}[\w.-]{1,64}=|-[a-zA-Z](?=[/.]))?(@|file:\/\/)?/, "");
    return value === "" || value.startsWith("-") || value.includes("\n")
      ? []
      : /^[^:]+:\/(?!\/)/.test(value)
        ? value.split(":", 2)
        : [value];
  });
}

function wordsIn(operand: string): string[] {
  return /^[a-z][\w:-]{0,63}$/i.test(operand)
    ? operand
        .replace(/([a-z])([A-Z])/g, "$1-$2")
        .toLowerCase()
        .split(/[:_-]+/)
    : [];
}
