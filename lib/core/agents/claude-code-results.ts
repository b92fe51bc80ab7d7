// Claude Code has one event for a call that succeeded, and another for one that failed. A call that
// a hook or its own permissions refuse has neither.
import { membersOf } from "@/lib/core/protocol/json-members";
import { among } from "../pricing/word-list";
import type { Ending, Fields, HookCall, Results } from "./adapter";
import { AFTER_LISTS } from "./claude-code-settings";
import { hasAfterHooks } from "./shared/after-line";
import { endingByExit, toolUseId } from "./shared/endings";
import { parseSettings } from "./shared/json-settings";

const SHELLS = "Bash PowerShell";
/** The developer's answer is added to these tools' input. */
export const QUESTIONS = ["AskUserQuestion", "ExitPlanMode"];

export const claudeCodeResults: Results = {
  isAfter: ({ hook_event_name: name }) => name === "PostToolUse" || name === "PostToolUseFailure",
  ids: { of: toolUseId, essence },
  readEnding: (event, call) => ({ ...endingOf(event, call), durationMs: event.duration_ms }),
  isInstalledIn: (file) => hasAfterHooks(parseSettings(file), AFTER_LISTS),
};

function essence({ tool, input }: HookCall): unknown {
  if (among(SHELLS, tool)) return [tool, input.command, input.dangerouslyDisableSandbox === true];
  return QUESTIONS.includes(tool) ? tool : [tool, input];
}

function endingOf(event: Fields, { tool }: HookCall): Ending {
  if (event.hook_event_name === "PostToolUseFailure") return failureOf(event, tool);
  const output = event.tool_response;
  // All of an MCP tool's response is the server's.
  const facts = tool.startsWith("mcp__") ? {} : membersOf(output);
  const goesOn =
    tool === "Monitor" || facts.backgroundTaskId || String(facts.status).endsWith("_launched");
  if (goesOn) return { status: "unknown" };
  if (!among(SHELLS, tool)) {
    return { status: facts.success === false ? "failed" : "succeeded", output };
  }
  const printed = [facts.stdout, facts.stderr].join("");
  if (facts.interrupted) return { status: "interrupted", output: printed };
  // It also takes for a success an exit code that it can explain, such as grep's 1.
  const isZero = facts.interrupted === false && facts.returnCodeInterpretation === undefined;
  return endingByExit(isZero ? 0 : null, printed);
}

/** Claude Code writes the exit code before anything that the command printed. */
function failureOf({ error, is_interrupt }: Fields, tool: string): Ending {
  const parts = among(SHELLS, tool) && /^Exit code (\d{1,10})(?:\n|$)/.exec(String(error));
  return {
    status: is_interrupt === true ? "interrupted" : "failed",
    exitCode: parts ? Number(parts[1]) : undefined,
    output: parts ? String(error).slice(parts[0].length) : error,
  };
}
