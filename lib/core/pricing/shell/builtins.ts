// The shell's own commands, which change what it knows.
import { type Effect, effect, unknownScript } from "../effect";
import { hasPlaceholder, SECRET, SOME_NAMES, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { reading } from "../paths/file-effects";
import { gateEffect, namesSecretVariable } from "../paths/gate-paths";
import { isInProject, locate } from "../paths/locate";
import type { Call } from "./call";
import { assignmentEffects } from "./environment";
import { has, readOptions, valuesOf } from "./options";
import { assign, boundFolders, type State } from "./state";

/** Runs in this same shell, so that a `cd` or an assignment lasts. */
interface InPlace {
  text(text: string): Effect[];
  words(words: string[]): Effect[];
}

/** Null if it is none of them. */
export function runBuiltin(
  word: string,
  call: Call,
  state: State,
  inPlace: InPlace,
): Effect[] | null {
  const { args } = call;
  if (among("cd pushd popd", word)) return changeFolder(word, call, state);
  if (among("export declare typeset local readonly", word)) return declare(call, state);
  if (among("read mapfile readarray getopts", word)) return readInto(call, state);
  if (among("break continue return", word)) {
    return (state.shared.jumps.push({ ...state }), call.print(""), []);
  }
  if (word === "eval") return evaluate(args[0] === "--" ? args.slice(1) : args, inPlace);
  if (word === "source" || word === ".") return source(call, state, inPlace);
  if (word === "command" || word === "builtin") {
    const options = readOptions(args, "", 0);
    return has(options, "-v -V")
      ? (call.print(options.operands.join("\n")), [])
      : inPlace.words(options.operands);
  }
  if (word === "printf" && args[0]?.startsWith("-v")) {
    return (assign(state, args[0].slice(2) || (args[1] ?? ""), UNKNOWN), []);
  }
  if (word === "unset" || word === "let") {
    return (args.forEach((arg) => assign(state, arg.split(/\W/, 1)[0] ?? "", UNKNOWN)), []);
  }
  if (word === "set" || word === "shift") {
    if (word === "shift" || args.some((arg) => /^(--$|[^+-])/.test(arg) && arg !== "pipefail")) {
      state.positional = null;
    }
    call.print(word === "set" && args.length === 0 ? SECRET : "");
    return [];
  }
  return null;
}

function evaluate(args: string[], inPlace: InPlace): Effect[] {
  return [...(args.some(hasPlaceholder) ? [unknownScript()] : []), ...inPlace.text(args.join(" "))];
}

function changeFolder(word: string, call: Call, state: State): Effect[] {
  const [given] = readOptions(call.args).operands;
  const isBack = given === "-" || word === "popd";
  const path = isBack
    ? (state.variables.get("OLDPWD") ?? UNKNOWN)
    : (given ?? (word === "cd" ? state.place.home : UNKNOWN));
  const effects = reading(path, state);
  assign(
    state,
    "OLDPWD",
    state.folders.length === 1 && word !== "popd" ? (state.folders[0] ?? UNKNOWN) : UNKNOWN,
  );
  state.folders =
    state.variables.has("CDPATH") && !path.startsWith("/")
      ? [UNKNOWN]
      : boundFolders(locate(path, state));
  call.print("");
  return effects;
}

function declare(call: Call, state: State): Effect[] {
  const options = readOptions(call.args);
  const assignments = options.operands.filter((one) => one.includes("="));
  // A reference, or a change of case, makes the value something else.
  for (const one of assignments) {
    assign(
      state,
      one.slice(0, one.indexOf("=")),
      has(options, "-n -l -u -i") ? UNKNOWN : one.slice(one.indexOf("=") + 1),
    );
  }
  call.print(options.operands.length === 0 ? SECRET : "");
  return [
    ...assignmentEffects(assignments, call),
    ...(has(options, "-p -n") && options.operands.some(namesSecretVariable)
      ? [gateEffect("gate_secrets")]
      : []),
  ];
}

function readInto(call: Call, state: State): Effect[] {
  const options = readOptions(call.args, "-p -d -n -N -u -a -C");
  const input = call.input ?? UNKNOWN;
  const isListing =
    call.name === "read" &&
    options.operands.length === 1 &&
    input.includes(SOME_NAMES) &&
    !/\s/.test(input);
  for (const name of [...options.operands, ...valuesOf(options, "-a"), "REPLY"]) {
    assign(state, name, isListing ? input : input.includes(SECRET) ? SECRET : UNKNOWN);
  }
  call.print("");
  return valuesOf(options, "-C").flatMap((callback) => call.runScript(callback));
}

function source(call: Call, state: State, inPlace: InPlace): Effect[] {
  const [path = ""] = call.args;
  const text = path === "/dev/stdin" ? (call.input ?? UNKNOWN) : call.written(path);
  if (text !== undefined) return inPlace.text(text);
  if (path.length === 1 && hasPlaceholder(path)) return inPlace.text(path);
  // The file may set any variable.
  state.variables = new Map([...state.variables.keys()].map((name) => [name, UNKNOWN]));
  return [...reading(path, state), effect("run", "none", { confined: isInProject(path, state) })];
}
