import { type Effect, effect, RESOURCE, unknown } from "../effect";
import { among, isComputed, SECRET } from "../marks";
import type { Call } from "../shell/call";
import { has, type Options, readOptions } from "../shell/options";
import { byItsWords, guardArguments, ordinary, soundsDestructive } from "./ordinary";
import { isGraveRuling, type Rules, rulingOf } from "./rules";

/** So that `instances create list` is not taken for a listing. */
const CHANGING =
  "create update set add deploy start restart apply put write install enable import upload attach resize submit";

export function byRules(rules: Rules, call: Call): Effect[] {
  const early = rules.first?.(call) ?? [];
  if (early.length > 0) return early;
  const options = readOptions(call.args, rules.valued);
  const ruling = rulingOf(rules, options);
  if (options.operands[0] === "completion") call.print(":");
  const externality = rules.isHosted ? "outbound" : "internal";
  const mild = [effect(rules.isHosted ? "fetch" : "run"), ...guardArguments(call, true)];
  if (ruling === "read" || ruling === "query" || ruling === "reveal") {
    if (ruling === "reveal") call.print(SECRET);
    const isSaved = has(
      options,
      "--output-file --outfile --out -out --log-file --output-directory --kubeconfig-out",
    );
    return isSaved || options.operands.some((word) => among(CHANGING, word))
      ? mild
      : [effect(ruling === "query" ? "query" : "read"), ...guardArguments(call, false)];
  }
  if (isDryRun(call.args) || asksForHelp(call, options) || has(options, rules.dry ?? "")) {
    return ruling === "local" ? ordinary(call) : mild;
  }
  if (ruling === "unknown") {
    return [unknown("unknown_command", "What it runs is known only when it runs."), ...mild];
  }
  if (ruling !== undefined && isGraveRuling(ruling)) {
    const grave = effect(ruling, `${call.name.replace(/\W.*/, "")}_${ruling}`, {
      target: RESOURCE,
    });
    return [rules.isHosted ? { ...grave, externality } : grave, ...mild];
  }
  if (ruling === "local") return ordinary(call);
  if (ruling === "send" || ruling === "fetch") return [effect(ruling), ...mild];
  if (ruling !== undefined) return mild;
  if (isComputed(options.operands[0]?.slice(0, 1) ?? "")) {
    return [unknown("unknown_command", "Its subcommand is known only when it runs."), ...mild];
  }
  return soundsDestructive(call.args) ? [byItsWords(), ...mild] : mild;
}

/** The last such flag counts, and one after `--` belongs to something else. */
export function isDryRun(args: string[]): boolean {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return /^--?(dry-?run|dry_run|what-?if)(=(true|client|server|1))?$/i.test(
    own.findLast((arg) => /^--?(no-)?(dry[-_]?run|what-?if)/i.test(arg)) ?? "",
  );
}

function asksForHelp({ name, args }: Call, options: Options): boolean {
  const isShort =
    args.at(-1) === "-h" && has(options, "-h") && !among("shutdown halt poweroff reboot", name);
  return (
    isShort ||
    has(options, "--help -help") ||
    (name === "aws" && args.at(-1) === "help" && !options.mayBeValue.at(-1))
  );
}
