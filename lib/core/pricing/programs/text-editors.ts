// Stream editors, which read unless a flag or their own program says otherwise.
import { anyOf } from "@/lib/core/base/patterns";
import { type Effect, effect, unknownScript } from "../effect";
import { startsComputed, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { editing, overwriting } from "../paths/file-effects";
import { gateEffect, guardText, namesSecretVariable } from "../paths/gate-paths";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import { ordinary } from "./ordinary";
import { textFilter } from "./readers";
import type { ProgramTable } from "./rules";

const LONGEST_SED_SCRIPT = 8192;
/** `s/a/b/` and `y/a/b/` with any usual delimiter, and an address such as `/a/`. */
const SED_PATTERNS = anyOf(
  [/[sy]([/|#,:@!~%])(?:\\.|(?!\1)[^\\\n])*\1(?:\\.|(?!\1)[^\\\n])*\1/, /\/(?:\\.|[^\\/\n])*\//],
  "g",
);
/** `a`, `i` and `c` take the rest of the script as text to insert. */
const SED_INSERTION = /(^|[;\d$\n]) ?[aic][\\ ][^]*/;
const SED_WRITE = /(?:^|[;{\n\d$])[ gpI]{0,4}[wW] ?(\S+)/g;
const SED_READ = /(^|[;{\n\d$]) ?[rR] ?\S/;
const SED_EXECUTE = /(^|[;{\n\d$])[ gpI]{0,4}e($|[\s;}gp])/;

/** `system("text")`. The second group is empty if more than that string makes up the command. */
const AWK_SYSTEM = /\bsystem\s*\( ?(?:"((?:\\.|[^"\\])*)" ?(\)?))?/g;
const AWK_PIPE_IN = /"([^"\n]{1,512})" ?\| ?getline/g;
const AWK_STRING = /"((?:\\.|[^"\\])*)"?/g;
/** `||` and matches against a pattern, whose signs would be taken for redirections. */
const AWK_NO_REDIRECTION = /\|\||~ ?\/[^/\n]{0,256}\//g;
const AWK_REDIRECTION = /(>>?|\|)\s*(?:"(\d+)"\s*$)?/;

export const TEXT_EDITORS: ProgramTable = {
  "sed gsed": sed,
  "awk gawk mawk nawk": awk,
  yq: (call) => {
    const options = readOptions(call.args, "-o -p -I");
    const paths = options.operands.filter((one) => !among("e eval ea eval-all", one)).slice(1);
    if (has(options, "-i --inplace --in-place")) {
      return paths.flatMap((path) => editing(path, call.context));
    }
    return has(options, "-s --split-exp") ? ordinary(call) : textFilter(call, paths);
  },
  "vi vim nvim ex ed nano emacs patch dos2unix": (call) => {
    const options = readOptions(call.args, call.name === "patch" ? "-p -i" : "-c --cmd");
    const script = [
      ...valuesOf(options, "-c --cmd"),
      ...call.args.filter((arg) => arg.startsWith("+")),
      ...(call.name === "patch" ? [] : [call.input ?? ""]),
    ].join("\n");
    const escapes = script
      .split("\n")
      .flatMap((line) => /^[+:]?(?:silent )?!(.+)/.exec(line)?.[1] ?? []);
    return [
      ...ordinary(call),
      ...options.operands.flatMap((path) => editing(path, call.context)),
      ...escapes.flatMap((text) => call.runScript(text)),
      ...(call.name === "patch" ? patched(call) : []),
    ];
  },
};

/** The files that a patch given in the command names. */
export function patched({ input, context }: Call): Effect[] {
  return [...(input ?? "").matchAll(/^(?:\+\+\+|---) (?:[ab]\/)?(\S+)/gm)].flatMap(
    ([, path = ""]) => editing(path, context),
  );
}

function sed(call: Call): Effect[] {
  const isInPlace = call.args.some((arg) => /^-[nErsuz]*[iI]|^--in-?p?/.test(arg));
  const options = readOptions(
    call.args.filter((arg) => arg !== "" && !/^-i./.test(arg)),
    "-e -f -l --expression --file",
  );
  const isGiven = has(options, "-e -f --expression --file");
  const script = (
    isGiven ? valuesOf(options, "-e --expression") : options.operands.slice(0, 1)
  ).join("\n");
  const paths = options.operands.slice(isGiven ? 0 : 1);
  const isUnseen =
    has(options, "-f --file") || startsComputed(script) || script.length > LONGEST_SED_SCRIPT;
  const effects = [...sedScriptEffects(script, call), ...(isUnseen ? ordinary(call) : [])];
  if (!isInPlace) return [...effects, ...textFilter(call, paths)];
  const deletesEveryLine = /^(1,\$)?d$/.test(script);
  const writing = deletesEveryLine ? overwriting : editing;
  return [...effects, ...paths.flatMap((path) => writing(path, call.context))];
}

/** The files that a sed script reads and writes by itself, and the commands that it runs. */
function sedScriptEffects(script: string, call: Call): Effect[] {
  const { context } = call;
  // With the patterns and replacements gone, what is left are commands and their flags.
  const commands = script
    .slice(0, LONGEST_SED_SCRIPT)
    .replace(SED_PATTERNS, ";")
    .replace(SED_INSERTION, "");
  // A path's slashes are taken for a pattern too, so such a path is sought at the script's end.
  const ending = script.slice(-512);
  const writes = [...commands.matchAll(SED_WRITE)].flatMap(([, path = ""]) => {
    if (!path.startsWith(";")) return overwriting(path, context);
    const lastPath = /[wW] ?(\S+)\s*$/.exec(ending)?.[1] ?? UNKNOWN;
    return [...guardText(script, true, context.place), ...overwriting(lastPath, context)];
  });
  const reads = SED_READ.test(commands)
    ? textFilter(call, /[rR] (\S+)\s*$/.exec(ending)?.slice(1) ?? [])
    : [];
  return [...reads, ...writes, ...(SED_EXECUTE.test(commands) ? [unknownScript()] : [])];
}

function awk(call: Call): Effect[] {
  const { context } = call;
  const options = readOptions(call.args, "-F -v -f -i -e", 0);
  const isGiven = has(options, "-f -e");
  const program = isGiven ? valuesOf(options, "-e").join("\n") : (options.operands[0] ?? "");
  const paths = options.operands.slice(isGiven ? 0 : 1).filter((one) => !one.includes("="));
  const { code, strings } = readAwkProgram(program);
  const effects = [
    ...(has(options, "-i")
      ? paths.flatMap((path) => editing(path, context))
      : textFilter(call, paths)),
    ...awkCommandEffects(program, call),
    ...code.split(/[;{}\n]/).flatMap((statement) => awkPrintEffects(statement, strings, call)),
  ];
  if (has(options, "-f") || startsComputed(program) || /\| ?&? ?getline/.test(code)) {
    effects.push(effect("run"));
  }
  if (program.includes("ENVIRON") && namesSecretVariable(program)) {
    effects.push(gateEffect("gate_secrets"));
  }
  if (program.includes("getline")) effects.push(...guardText(program, false, context.place));
  return effects;
}

/** The code has each string's position among `strings` in place of its text. */
function readAwkProgram(program: string): { code: string; strings: string[] } {
  const strings: string[] = [];
  const code = program.replace(AWK_STRING, (_, text: string) => {
    strings.push(text);
    return `"${strings.length - 1}"`;
  });
  return { code: code.replace(AWK_NO_REDIRECTION, ""), strings };
}

function awkCommandEffects(program: string, call: Call): Effect[] {
  const bySystem = [...program.matchAll(AWK_SYSTEM)].map(
    ([, text = "", closing]) => text.replaceAll('\\"', '"') + (closing ? "" : UNKNOWN),
  );
  const byPipe = [...program.matchAll(AWK_PIPE_IN)].map(([, text = ""]) => text);
  return [...bySystem, ...byPipe].flatMap((text) => call.runScript(text));
}

/** `print` may be redirected to a file, or piped into a command. */
function awkPrintEffects(statement: string, strings: string[], call: Call): Effect[] {
  const start = statement.indexOf("print");
  const redirection = start < 0 ? null : AWK_REDIRECTION.exec(statement.slice(start));
  if (!redirection) return [];
  const [, operator, slot] = redirection;
  const text = strings[Number(slot)];
  if (operator === "|") return call.runScript(text || UNKNOWN, { input: UNKNOWN });
  const writing = operator === ">" ? overwriting : editing;
  return writing(text ?? UNKNOWN, call.context);
}
