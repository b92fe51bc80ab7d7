// What the hook tells Claude Code on standard output, beside its exit status.
import type { Outcome } from "@/lib/client/outcome";
import type { Envelope } from "@/lib/client/wire";
import type { ExactObject } from "@/lib/protocol/exact-json";
import { partsNotShown } from "@/lib/protocol/not-shown";

const NOT_SHOWN_WHOLE =
  "The reviewer was not shown all of it, so Claude Code's own permission check still applies.";

/**
 * Only a person's approval of a call that they were shown whole stands in for Claude Code's own
 * permission check. Any other call that may run gets no decision, which leaves that check in place.
 *
 * @param line The outcome's message, made safe for a terminal.
 * @param held The envelope that a reviewer was shown, if the call was held.
 */
export function claudeCodeAnswer(outcome: Outcome, line: string, held: Envelope | null): string {
  if (!outcome.mayRun) {
    return answer(line, { permissionDecision: "deny", permissionDecisionReason: line });
  }
  if (outcome.approvedBy === null || held === null) return "";
  if (partsNotShown(held as ExactObject).length > 0) {
    return answer(`${line} ${NOT_SHOWN_WHOLE}`, { additionalContext: line });
  }
  return answer(line, { permissionDecision: "allow", additionalContext: line });
}

/** Claude Code shows `systemMessage` whole, where it would cut or fold a decision's reason. */
function answer(systemMessage: string, fields: Record<string, string>): string {
  const hookSpecificOutput = { hookEventName: "PreToolUse", ...fields };
  return `${JSON.stringify({ systemMessage, hookSpecificOutput })}\n`;
}
