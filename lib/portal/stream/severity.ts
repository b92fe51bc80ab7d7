import type { StreamRecord } from "@/lib/core/protocol/stream-api";
import { wasUnreleased } from "@/lib/core/results/authority";

type Severity = StreamRecord["severity"];

/** The record, or the control itself, may have a gap. */
const ERRORS = new Set([
  "log.check_failed",
  "log.restore_acknowledged",
  "decision.conflicted",
  "agent.hook_lost",
]);

/** Something was stopped, went round the portal, or loosened a control. */
const WARNINGS = new Set([
  "action.ungoverned",
  "agents.paused",
  "approval_rule.removed",
  "channel.removed",
  "connect_code.refused",
  "envelopes.erased",
  "gate.fail_mode_set",
  "hold.denial_lifted",
  "hold.expired",
  "hold.opened",
  "hold.resolved_at_gate",
  "hold.secrets_revealed",
  "log.clock_set_back",
  "log.key_rotated",
  "member.password_reset",
  "member.role_changed",
  "sso.removed",
]);

/** Any type that is not named here is judged by the fields that entries have in common. */
export function severityOf(type: string, data: Record<string, unknown>): Severity {
  if (ERRORS.has(type) || wasUnreleased(data.authority) || data.differs === true) return "ERROR";
  const isStopped = verdictOf(data) === "deny" || data.status === "blocked";
  const isLoosened = data.mode === "observe" || data.include_secrets === true;
  return WARNINGS.has(type) || isStopped || isLoosened || data.observed ? "WARN" : "INFO";
}

export function verdictOf({ verdict, decision, reported }: Record<string, unknown>): unknown {
  return verdict ?? decision ?? (reported as { verdict?: unknown } | null | undefined)?.verdict;
}
