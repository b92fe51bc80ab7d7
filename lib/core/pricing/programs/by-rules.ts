// Prices a call by a program's rules, which are written in the language of rules.ts.
import { type Effect, effect, RESOURCE, unknown } from "../effect";
import { SECRET, startsComputed } from "../placeholders";
import { among } from "../word-list";
import type { Call } from "../shell/call";
import { has, type Options, readOptions } from "../shell/options";
import { destructiveByName, guardArguments, ordinary, soundsDestructive } from "./ordinary";
import { isGraveCategory, type Rules, categoryOf } from "./rules";

/** With one of these a call is no read, so `instances create list` is not taken for a listing. */
const CHANGING = `
  create update set add deploy start restart apply put write install enable import upload attach
  resize submit`;

const SAVING_FLAGS =
  "--output-file --outfile --out -out --log-file --output-directory --kubeconfig-out";

export function byRules(rules: Rules, call: Call): Effect[] {
  const early = rules.precheck?.(call) ?? [];
  if (early.length > 0) return early;
  const options = readOptions(call.args, rules.valueFlags);
  const category = categoryOf(rules, options);
  // A completion script is harmless to `eval`, so the shell's empty command stands for it.
  if (options.operands[0] === "completion") call.print(":");

  const mild = [effect(rules.isHosted ? "fetch" : "run"), ...guardArguments(call, true)];
  if (category === "read" || category === "query" || category === "reveal") {
    if (category === "reveal") call.print(SECRET);
    if (has(options, SAVING_FLAGS) || options.operands.some((word) => among(CHANGING, word))) {
      return mild;
    }
    return [effect(category === "query" ? "query" : "read"), ...guardArguments(call, false)];
  }
  if (isDryRun(call.args) || asksForHelp(call, options) || has(options, rules.dryRunFlags ?? "")) {
    return category === "local" ? ordinary(call) : mild;
  }
  if (category === "unknown") {
    return [unknown("unknown_command", "What it runs is known only when it runs."), ...mild];
  }
  if (category !== undefined && isGraveCategory(category)) {
    const signature = `${call.name.replace(/\W.*/, "")}_${category}`;
    const grave = effect(category, signature, { target: RESOURCE });
    return [rules.isHosted ? { ...grave, externality: "outbound" } : grave, ...mild];
  }
  if (category === "local") return ordinary(call);
  if (category === "send" || category === "fetch") return [effect(category), ...mild];
  if (category !== undefined) return mild;
  if (startsComputed(options.operands[0] ?? "")) {
    return [unknown("unknown_command", "Its subcommand is known only when it runs."), ...mild];
  }
  return soundsDestructive(call.args) ? [destructiveByName(), ...mild] : mild;
}

/** The last such flag counts, and one after `--` belongs to something else. */
export function isDryRun(args: string[]): boolean {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const last = own.findLast((arg) => /^--?(no-)?(dry[-_]?run|what-?if)/i.test(arg)) ?? "";
  return /^--?(dry-?run|dry_run|what-?if)(=(true|client|server|1))?$/i.test(last);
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
