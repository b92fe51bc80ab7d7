// `defer` ends a `claude -p` run before the call, and `--resume` asks the hook about it again. Where
// Claude Code does not honour that answer, it ignores it and runs the call. So it is given only
// where it was seen to hold.
import type { Deferral, Machine } from "./adapter";
import { callOutput } from "./shared/call-and-prompt";

/** The version that was run. It is not known since when one of several calls can be deferred. */
const FIRST_SAFE_VERSION = [2, 1, 358];

export const deferral: Deferral = {
  isHonoured: (event, machine) =>
    event.agent_id === undefined && isRecentEnough(machine) && isHeadless(machine),
  answer: (line) => callOutput(line, { permissionDecision: "defer" }),
};

function isRecentEnough({ variables }: Machine): boolean {
  const version = /^claude-code_(\d+)-(\d+)-(\d+)(?:_|$)/.exec(variables.AI_AGENT ?? "");
  if (!version) return false;
  const differences = FIRST_SAFE_VERSION.map((part, at) => Number(version[at + 1]) - part);
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}

/**
 * CLAUDE_CODE_ENTRYPOINT is no guide, since an interactive session inherits it. Claude Code sets
 * these two itself. Unattended need not mean `-p`, so its arguments count too, which only Linux
 * shows.
 */
function isHeadless(machine: Machine): boolean {
  const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_PID: id = "" } = machine.variables;
  if (attended !== "0" || !/^\d+$/.test(id)) return false;
  const args = argumentsOf(id, machine);
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return flags.includes("-p") || flags.includes("--print");
}

function argumentsOf(id: string, machine: Machine): string[] {
  try {
    return machine.read(`/proc/${id}/cmdline`).text.split("\0");
  } catch {
    return [];
  }
}
