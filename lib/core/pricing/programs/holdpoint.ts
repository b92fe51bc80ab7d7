// Holdpoint's own commands.
import { type Effect, effect } from "../effect";
import { among } from "../word-list";
import { gateEffect } from "../paths/gate-paths";
import type { Call } from "../shell/call";
import { readOptions } from "../shell/options";
import { guardArguments } from "./ordinary";
import type { ProgramTable } from "./rules";

const WRAPPER_OPTIONS =
  "--hold --wait --environment --credentials --url --header --name --answer-within";

export const HOLDPOINT: ProgramTable = { holdpoint };

/** Only what is known to be harmless passes, so that a new command is held until it is listed. */
function holdpoint(call: Call): Effect[] {
  const own = call.args.includes("--") ? call.args.slice(0, call.args.indexOf("--")) : call.args;
  const [first = "help", second = "list"] = readOptions(own, "--url").operands;
  if (among("exec mcp", first)) {
    // Its own options end at the command's first word, so a later `--` is the command's.
    const words = readOptions(call.args, WRAPPER_OPTIONS, 1).operands.slice(1);
    if (first === "exec" || words.length > 0) return [effect("run"), ...call.run(words)];
  }
  const isHelp =
    first === "help" ||
    (among("--help -h", call.args.at(-1) ?? "") &&
      own === call.args &&
      !own.at(-2)?.startsWith("-"));
  if (isHelp || first === "price") return [];
  const asksItsPortal =
    (first === "plan" || (first === "holds" && among("list show", second))) &&
    !own.some((arg) => arg.startsWith("--url"));
  if (among("doctor verify", first) || asksItsPortal) {
    return [effect("run"), ...guardArguments(call, false)];
  }
  return [gateEffect("gate_command")];
}
