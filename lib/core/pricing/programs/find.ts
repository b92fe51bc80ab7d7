// Programs that pick files or lines, and run a command on each.
import { type Effect, unknownScript } from "../effect";
import { hasPlaceholder, SECRET, SOME_NAMES, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { deleting, overwriting, reading } from "../paths/file-effects";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import type { ProgramTable } from "./rules";

const NARROWING =
  "-name -iname -path -ipath -regex -iregex -mtime -mmin -atime -ctime -newer -size -empty -user -perm";
const MOST_ITEMS = 32;

export const FIND: ProgramTable = { "find gfind": find, "fd fdfind": fd, xargs, parallel };

function find(call: Call): Effect[] {
  const args = call.args.slice(
    Math.max(
      0,
      call.args.findIndex((arg) => !/^-([HLPEx]|O\d)$/.test(arg)),
    ),
  );
  const end = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = end === 0 || args.length === 0 ? ["."] : end < 0 ? args : args.slice(0, end);
  const tests = end < 0 ? [] : args.slice(end);
  const names = tests.filter(
    (_, at) =>
      among("-name -iname", tests[at - 1] ?? "") &&
      !among("! -not", tests[at - 2] ?? "") &&
      tests[at + 1] !== "-prune",
  );
  const paths = tests.filter(
    (_, at) =>
      among("-path -ipath -wholename", tests[at - 1] ?? "") &&
      !among("! -not", tests[at - 2] ?? "") &&
      tests[at + 1] !== "-prune",
  );
  const picks = [
    ...names,
    ...paths.map((path) => path.replace(/^[.*]\//, "")),
    ...(tests.includes("-empty") ? [SOME_NAMES] : []),
  ];
  const found = starts.flatMap((start) =>
    picks.length > 0
      ? picks.map((pick) => `${start}/${SOME_NAMES}/${pick}`)
      : [`${start}/${SOME_NAMES}`],
  );
  const isEverything = !tests.some((test) => among(NARROWING, test));
  const effects = starts.flatMap((start) => reading(start, call.context));
  for (let at = 0; at < tests.length; at++) {
    const test = tests[at] ?? "";
    if (test === "-delete") {
      effects.push(
        ...(isEverything ? starts : found).flatMap((path) =>
          deleting(path, call.context, isEverything),
        ),
      );
    }
    if (among("-fprint -fprint0 -fprintf -fls", test)) {
      effects.push(...overwriting(tests[at + 1] ?? "", call.context));
    }
    if (!among("-exec -execdir -ok -okdir", test)) continue;
    const stop = tests.findIndex(
      (arg, position) =>
        position > at && (arg === ";" || (arg === "+" && tests[position - 1] === "{}")),
    );
    const words = tests.slice(at + 1, stop < 0 ? undefined : stop);
    effects.push(
      ...(isEverything && words[0] === "rm" ? [...starts, ...found] : found).flatMap((path) =>
        call.run(words.map((word) => word.replaceAll("{}", () => path))),
      ),
    );
    at = stop < 0 ? tests.length : stop;
  }
  if (!tests.some((test) => /^-(exec|ok|printf)/.test(test))) call.print(found.join("\n"));
  return effects;
}

function fd(call: Call): Effect[] {
  const at = call.args.findIndex((arg) => among("-x -X --exec --exec-batch", arg));
  const options = readOptions(
    at < 0 ? call.args : call.args.slice(0, at),
    "-e -t -E -d -S --extension --type --exclude",
  );
  const [pattern = ".", ...starts] = options.operands;
  const name =
    valuesOf(options, "-e --extension").map((extension) => `/*.${extension}`)[0] ??
    (/^[\w.-]{2,}$/.test(pattern) ? `/${pattern}*` : "");
  const found = (starts.length > 0 ? starts : ["."]).map(
    (start) => `${start}/${SOME_NAMES}${name}`,
  );
  const effects = [
    ...starts.flatMap((start) => reading(start, call.context)),
    ...(at < 0
      ? []
      : found.flatMap((path) => call.run(filled(call.args.slice(at + 1), "{}", path)))),
  ];
  if (at < 0) call.print(found.join("\n"));
  return effects;
}

function xargs(call: Call): Effect[] {
  const options = readOptions(
    call.args,
    "-I -J -n -P -L -d -s -a -E --max-args --max-procs --delimiter --arg-file --max-lines --max-chars",
    0,
  );
  const words = options.operands.length > 0 ? options.operands : ["echo"];
  const [slot = has(options, "-i --replace") ? "{}" : undefined] = valuesOf(
    options,
    "-I -J --replace",
  );
  const files = valuesOf(options, "-a --arg-file");
  const input = files.length > 0 ? UNKNOWN : (call.input ?? UNKNOWN);
  const runs = slot
    ? itemsOf(input, /\n/).flatMap((item) =>
        call.run(
          words.map((word) => word.replaceAll(slot, () => item)),
          { input: null },
        ),
      )
    : call.run([...words, ...itemsOf(input, /\s+/)], { input: null });
  return [...runs, ...files.flatMap((path) => reading(path, call.context))];
}

function parallel(call: Call): Effect[] {
  const at = call.args.findIndex((arg) => arg.startsWith(":::"));
  const options = readOptions(
    at < 0 ? call.args : call.args.slice(0, at),
    "-j -n -N -P -S -a -I --jobs --sshlogin --colsep --timeout --delay --joblog --halt",
    0,
  );
  const items =
    at < 0
      ? itemsOf(call.input ?? UNKNOWN, /\n/)
      : call.args[at] === ":::"
        ? itemsOf(
            call.args
              .slice(at + 1)
              .filter((arg) => arg !== ":::")
              .join("\n"),
            /\n/,
          )
        : [UNKNOWN];
  if (options.operands.length === 0 && items.some(hasPlaceholder)) return [unknownScript()];
  const words = options.operands.map((word) => word.replace(/\{[\d./#%]{1,3}\}/g, "{}"));
  return items.flatMap((item) =>
    call.runScript(filled(words, "{}", item).join(" "), {
      input: null,
      isRemote: has(options, "-S --sshlogin"),
    }),
  );
}

function filled(words: string[], slot: string, item: string): string[] {
  return words.some((word) => word.includes(slot))
    ? words.map((word) => word.replaceAll(slot, () => item))
    : [...words, item];
}

/** xargs takes quotes away, so text with them is not taken at its word. */
function itemsOf(input: string, separator: RegExp): string[] {
  const items = input
    .replace(/["'\\]/g, "")
    .split(separator)
    .filter((item) => item !== "");
  return items.length > MOST_ITEMS
    ? [...items.slice(0, MOST_ITEMS), input.includes(SECRET) ? SECRET : UNKNOWN]
    : items;
}
