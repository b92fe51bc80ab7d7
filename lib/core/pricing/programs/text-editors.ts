// Stream editors, which read unless a flag or their own program says otherwise.
import { type Effect, effect, unknownScript } from "../effect";
import { isComputed, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { editing, overwriting } from "../paths/file-effects";
import { gateEffect, guardText, namesSecretVariable } from "../paths/gate-paths";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import { ordinary } from "./ordinary";
import { textFilter } from "./readers";
import type { ProgramTable } from "./rules";

export const TEXT_EDITORS: ProgramTable = {
  "sed gsed": sed,
  "awk gawk mawk nawk": awk,
  yq: (call) => {
    const options = readOptions(call.args, "-o -p -I");
    const paths = options.operands.filter((one) => !among("e eval ea eval-all", one)).slice(1);
    return has(options, "-i --inplace --in-place")
      ? paths.flatMap((path) => editing(path, call.context))
      : has(options, "-s --split-exp")
        ? ordinary(call)
        : textFilter(call, paths);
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
  // With the patterns and replacements gone, what is left are commands and their flags.
  const commands = script
    .slice(0, 8192)
    .replace(
      /[sy]([/|#,:@!~%])(?:\\.|(?!\1)[^\\\n])*\1(?:\\.|(?!\1)[^\\\n])*\1|\/(?:\\.|[^\\/\n])*\//g,
      ";",
    )
    .replace(/(^|[;\d$\n]) ?[aic][\\ ][^]*/, "");
  const writes = [...commands.matchAll(/(?:^|[;{\n\d$])[ gpI]{0,4}[wW] ?(\S+)/g)].flatMap(
    ([, path = ""]) =>
      path.startsWith(";")
        ? [
            ...guardText(script, true, call.context.place),
            ...overwriting(
              /[wW] ?(\S+)\s*$/.exec(script.slice(-512))?.[1] ?? UNKNOWN,
              call.context,
            ),
          ]
        : overwriting(path, call.context),
  );
  const runs = /(^|[;{\n\d$])[ gpI]{0,4}e($|[\s;}gp])/.test(commands) ? [unknownScript()] : [];
  const unseen =
    has(options, "-f --file") || isComputed(script.slice(0, 1)) || script.length > 8192
      ? ordinary(call)
      : [];
  const reads = /(^|[;{\n\d$]) ?[rR] ?\S/.test(commands)
    ? textFilter(call, /[rR] (\S+)\s*$/.exec(script.slice(-512))?.slice(1) ?? [])
    : [];
  const empties = isInPlace && /^(1,\$)?d$/.test(script);
  return [
    ...reads,
    ...writes,
    ...runs,
    ...unseen,
    ...(isInPlace
      ? paths.flatMap((path) => (empties ? overwriting : editing)(path, call.context))
      : textFilter(call, paths)),
  ];
}

function awk(call: Call): Effect[] {
  const options = readOptions(call.args, "-F -v -f -i -e", 0);
  const program = has(options, "-f -e")
    ? valuesOf(options, "-e").join("\n")
    : (options.operands[0] ?? "");
  const paths = options.operands
    .slice(has(options, "-f -e") ? 0 : 1)
    .filter((one) => !one.includes("="));
  const effects = has(options, "-i")
    ? paths.flatMap((path) => editing(path, call.context))
    : textFilter(call, paths);
  for (const [, text, next] of program.matchAll(
    /\bsystem\s*\( ?(?:"((?:\\.|[^"\\])*)" ?(\)?))?/g,
  )) {
    effects.push(...call.runScript((text ?? "").replaceAll('\\"', '"') + (next ? "" : UNKNOWN)));
  }
  for (const [, text = ""] of program.matchAll(/"([^"\n]{1,512})" ?\| ?getline/g)) {
    effects.push(...call.runScript(text));
  }
  const strings: string[] = [];
  const code = program
    .replace(/"((?:\\.|[^"\\])*)"?/g, (_, text: string) => `"${strings.push(text) - 1}"`)
    .replace(/\|\||~ ?\/[^/\n]{0,256}\//g, "");
  for (const statement of code.split(/[;{}\n]/).filter((one) => one.includes("print"))) {
    const [, operator, slot] =
      /(>>?|\|)\s*(?:"(\d+)"\s*$)?/.exec(statement.slice(statement.indexOf("print"))) ?? [];
    const text = strings[Number(slot)];
    if (operator === undefined) continue;
    if (operator === "|") effects.push(...call.runScript(text || UNKNOWN, { input: UNKNOWN }));
    else effects.push(...(operator === ">" ? overwriting : editing)(text ?? UNKNOWN, call.context));
  }
  if (has(options, "-f") || isComputed(program.slice(0, 1)) || /\| ?&? ?getline/.test(code)) {
    effects.push(effect("run"));
  }
  return [
    ...effects,
    ...(program.includes("ENVIRON") && namesSecretVariable(program)
      ? [gateEffect("gate_secrets")]
      : []),
    ...(program.includes("getline") ? guardText(program, false, call.context.place) : []),
  ];
}
