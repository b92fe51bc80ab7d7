// Reads a program's arguments the way getopt does.
import { among } from "../word-list";

export interface Options {
  operands: string[];
  /** For each operand, whether it may be the value of a flag that we do not know. */
  mayBeValue: boolean[];
  flags: [name: string, value: string | null][];
}

/**
 * `valueFlags` lists the flags that take a value. With `stopAfter`, flags end once that many operands
 * are passed, as a wrapper's do.
 */
export function readOptions(args: string[], valueFlags = "", stopAfter = Infinity): Options {
  const options: Options = { operands: [], mayBeValue: [], flags: [] };
  let hasEnded = false;
  let followsFlag = false;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (!hasEnded && arg === "--") {
      hasEnded = true;
    } else if (hasEnded || !arg.startsWith("-") || arg === "-") {
      options.operands.push(arg);
      options.mayBeValue.push(followsFlag && !hasEnded);
      hasEnded ||= options.operands.length > stopAfter;
      followsFlag = false;
    } else {
      const flags = flagsIn(arg, valueFlags);
      const last = flags.at(-1) ?? [arg, null];
      if (last[1] === null && among(valueFlags, last[0])) {
        at += 1;
        last[1] = args[at] ?? "";
      }
      followsFlag = last[1] === null;
      options.flags.push(...flags);
    }
  }
  return options;
}

/** Whether any flag of the word list `names` was given. */
export function has({ flags }: Options, names: string): boolean {
  return flags.some(([name]) => among(names, name));
}

/** The values given to any flag of the word list `names`, in order. */
export function valuesOf({ flags }: Options, names: string): string[] {
  return flags.flatMap(([name, value]) => (value !== null && among(names, name) ? [value] : []));
}

/**
 * `-rf` gives `-r` and `-f`, and also itself, since some programs write long flags with one dash.
 */
function flagsIn(arg: string, valueFlags: string): Options["flags"] {
  const equals = arg.indexOf("=");
  const whole: Options["flags"][number] =
    equals < 0 ? [arg, null] : [arg.slice(0, equals), arg.slice(equals + 1)];
  if (
    arg.startsWith("--") ||
    arg.length === 2 ||
    (whole[0].length > 2 && among(valueFlags, whole[0]))
  ) {
    return [whole];
  }
  const letters: Options["flags"] = [];
  for (let at = 1; at < arg.length && /\w/.test(arg[at] ?? "") && at < 24; at++) {
    const name = `-${arg[at]}`;
    if (among(valueFlags, name)) {
      return [...letters, [name, arg.slice(at + 1).replace(/^=/, "") || null]];
    }
    letters.push([name, null]);
  }
  return [...letters, whole];
}
