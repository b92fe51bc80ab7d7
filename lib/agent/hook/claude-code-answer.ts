// What the hook tells Claude Code on standard output, beside its exit status.
import type { Outcome } from "@/lib/agent/sdk/outcome";
import type { Envelope } from "@/lib/agent/sdk/wire";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { partsNotShown } from "@/lib/core/protocol/not-shown";

const NOT_SHOWN_WHOLE =
  "The reviewer was not shown all of it, so Claude Code's own permission check still applies.";

/** The answer to a PermissionRequest. With no answer, Claude Code asks as it always does. */
export const PERMISSION_GRANTED = JSON.stringify({
  hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
});

/**
 * Only a person's approval of a call that they were shown whole stands in for Claude Code's own
 * permission check.
 *
 * @param held The envelope that a reviewer was shown, if the call was held.
 */
export function liftsPrompts({ approvedBy }: Outcome, held: Envelope | null): boolean {
  return approvedBy !== null && held !== null && partsNotShown(held as ExactObject).length === 0;
}

/**
 * A call that may run, but lifts no prompt, gets no decision. That leaves the check in place.
 *
 * @param line The outcome's message, made safe for a terminal.
 */
export function claudeCodeAnswer(outcome: Outcome, line: string, held: Envelope | null): string {
  if (!outcome.mayRun) {
    return answer(line, { permissionDecision: "deny", permissionDecisionReason: line });
  }
  if (liftsPrompts(outcome, held)) {
    return answer(line, { permissionDecision: "allow", additionalContext: line });
  }
  if (outcome.approvedBy === null) return "";
  const explained = `${line} ${NOT_SHOWN_WHOLE}`;
  return answer(explained, { additionalContext: explained });
}

/** Claude Code shows `systemMessage` whole, where it would cut or fold a decision's reason. */
function answer(systemMessage: string, fields: Record<string, string>): string {
  const hookSpecificOutput = { hookEventName: "PreToolUse", ...fields };
  return `${JSON.stringify({ systemMessage, hookSpecificOutput })}\n`;
}
