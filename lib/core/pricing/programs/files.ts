// Deleting, moving, copying and writing files.
import { type Effect, effect } from "../effect";
import { FRESH_FOLDER, SECRET, UNKNOWN } from "../placeholders";
import {
  creating,
  deleting,
  editing,
  emptying,
  pathMayBe,
  movingAway,
  onPath,
  overwriting,
  reading,
} from "../paths/file-effects";
import { guardFilling, guardPath, withoutSkillGuard } from "../paths/gate-paths";
import { baseName, exists, finalPlace, isFolder } from "../paths/locate";
import { noteLink, noteRemoval } from "../paths/moves";
import { isDisk, isSink, isSystemFile } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import { guardArguments } from "./ordinary";
import type { ProgramTable } from "./rules";

export const FILES: ProgramTable = {
  "rm grm unlink": (call) => {
    const options = readOptions(call.args);
    const isRecursive =
      has(options, "-r -R") ||
      options.flags.some(([name]) => name.length > 2 && "--recursive".startsWith(name));
    const paths = options.operands.filter((path) => path !== "");
    for (const path of paths) noteRemoval(path, call.context);
    return paths.flatMap((path) => deleting(path, call.context, isRecursive));
  },
  "rimraf del-cli": (call) =>
    readOptions(call.args).operands.flatMap((path) => deleting(path, call.context, true)),
  rmdir: ({ args, context }) =>
    readOptions(args).operands.flatMap((path) => {
      noteRemoval(path, context);
      const removal = { verb: "delete", why: "It removes an empty folder." } as const;
      const guards = withoutSkillGuard(guardPath(path, "change", context));
      return [onPath("edit", "none", path, context, removal), ...guards];
    }),
  "trash trash-put": (call) =>
    readOptions(call.args).operands.flatMap((path) => movingAway(path, call.context)),
  "shred srm wipe scrub": (call) =>
    readOptions(call.args, "-n -s --iterations --size").operands.flatMap((path) => [
      pathMayBe(isDisk, path, call.context)
        ? onPath("wipe", "disk_overwrite", path, call.context)
        : onPath("destroy", "shred", path, call.context, {
            why: "It erases files beyond recovery.",
          }),
      ...deleting(path, call.context, has(readOptions(call.args), "-r -R")),
    ]),
  "truncate fallocate": (call) =>
    readOptions(call.args, "-s -r -l -o --size --reference --length --offset").operands.flatMap(
      (path) => emptying(path, call.context),
    ),
  "mkdir touch mkfifo": (call) =>
    readOptions(call.args, call.name === "touch" ? "-d -t -r" : "-m").operands.flatMap((path) =>
      creating(path, call.context),
    ),
  mktemp: (call) => (
    call.print(
      readOptions(call.args).operands.length === 0 && !call.args.includes("-p")
        ? FRESH_FOLDER
        : UNKNOWN,
    ),
    [effect("create")]
  ),
  "tee sponge": (call) => {
    const options = readOptions(call.args);
    call.print(call.input ?? UNKNOWN);
    return options.operands.flatMap(
      (path) => (
        call.wrote(path, call.input ?? UNKNOWN),
        has(options, "-a --append") ? editing(path, call.context) : overwriting(path, call.context)
      ),
    );
  },
  "dd dcfldd": (call) => {
    const [from, to] = ["if=", "of="].map((key) =>
      call.args.findLast((arg) => arg.startsWith(key))?.slice(3),
    );
    if (from !== undefined)
      call.print(pathMayBe(isDisk, from, call.context) ? SECRET : call.contents(from));
    return [
      ...(from === undefined ? [] : reading(from, call.context)),
      ...(to === undefined ? [] : overwriting(to, call.context)),
    ];
  },
  "cp mv install ln": copy,
};

function copy(call: Call): Effect[] {
  const { name, context } = call;
  const options = readOptions(
    call.args,
    `-t -S --target-directory --suffix ${name === "install" ? "-m -o -g --mode --owner --group" : ""}`,
  );
  if (name === "install" && has(options, "-d")) {
    return options.operands.flatMap((path) => creating(path, context));
  }
  if (valuesOf(options, "-m --mode").some((mode) => /^0?[2467][0-7]{3}$|\+s/.test(mode))) {
    return [effect("grant", "permissions"), ...guardArguments(call, true)];
  }
  const [folder] = valuesOf(options, "-t --target-directory");
  const isAlone = folder === undefined && options.operands.length === 1;
  const sources =
    folder === undefined && !isAlone ? options.operands.slice(0, -1) : options.operands;
  const destination = folder ?? (isAlone ? "." : (options.operands.at(-1) ?? "."));
  const isInto =
    isFolder(destination, context) ||
    folder !== undefined ||
    sources.length > 1 ||
    /(^|\/)\.{0,2}$/.test(destination) ||
    destination === context.place.home;
  const isKept =
    has(options, "-n -b --no-clobber --backup") || (name === "ln" && !has(options, "-f --force"));
  return sources.flatMap((given) => {
    const inside = `${destination}/${baseName(given)}`;
    const target = isInto ? inside : destination;
    // A symbolic link is read from the folder that it is in.
    const source =
      name === "ln" && has(options, "-s --symbolic") && !given.startsWith("/")
        ? `${target.slice(0, target.lastIndexOf("/") + 1)}${given}`
        : given;
    if (name === "mv" && isSink(destination)) return deleting(source, context, true);
    const carried = call.contents(source);
    if (carried !== UNKNOWN) call.wrote(target, carried);
    // Filling in a template is how a project is set up, and a link can be pointed back.
    const isRoutine =
      /\.(example|sample|template|dist)$/.test(source) ||
      (name === "ln" && !pathMayBe(isSystemFile, target, context)) ||
      isBackup(source, target) ||
      pathMayBe(isDropIn, target, context);
    const isMild = isKept || (isRoutine && source !== "/dev/null");
    const written = isMild
      ? exists(target, context)
        ? editing(target, context)
        : creating(target, context)
      : (source === "/dev/null" ? emptying : overwriting)(target, context);
    const taken =
      name === "mv"
        ? movingAway(source, context)
        : [
            ...reading(source, context, "search"),
            ...(name === "ln" ? guardPath(source, "change", context) : []),
          ];
    const fills = /^(\.|\.\w+|\.?\*|\.\[.*)$/.test(baseName(given));
    const guards = [
      ...(fills ? guardFilling(inside, context) : guardPath(inside, "change", context)),
      ...guardPath(target, "change", context),
    ];
    const isLink = name !== "install" && has(options, "-s --symbolic --symbolic-link");
    const movesFolder = name === "mv" && isFolder(finalPlace(source, context), context);
    if (movesFolder) noteRemoval(source, context);
    if (isLink || movesFolder) noteLink(target, source, context);
    return [...written, ...taken, ...guards];
  });
}

/** A folder that a service takes its settings from, one file for each. */
function isDropIn(path: string): boolean {
  return /\/sites-(enabled|available)\/|\/conf\.d\/|^\/etc\/systemd\//.test(path);
}

function isBackup(source: string, target: string): boolean {
  return (
    !/\.(bak|backup|orig|old)\b|backup/.test(source) &&
    /\.(bak|backup|orig|old)\b|backup/.test(target)
  );
}
