import { customRuleId, RULES } from "@/lib/core/protocol/base-pack";
import type { Policy } from "@/lib/core/protocol/policy";

const RULE_WORDS = new Map<string, string>([
  [RULES.broad, "It cannot be undone, reaches widely, and is in production."],
  [RULES.systemic, "It cannot be undone, and affects a whole production system."],
  [RULES.protectedPath, "It cannot be undone, and touches a protected path in production."],
  [RULES.unclassified, "The gate could not tell how risky it is, so it assumed the worst."],
  [RULES.deletions, "With it, the session would delete more than its budget allows."],
  [
    RULES.cumulative,
    "With it, the session would send, touch or spend more than its budget allows.",
  ],
  [RULES.gateMoney, "With it, this gate's agents together would pass their hourly money limit."],
  [
    RULES.authority,
    "It changes who or what has authority in production, such as a role, a credential or an extension.",
  ],
  [RULES.deniedBefore, "A person has denied the same action in this session."],
  [RULES.anotherRoute, "It is another route to what a person denied in this session."],
  [RULES.frozen, "Agents are paused."],
  [RULES.requested, "The agent, or the client that governs it, asked for a person."],
]);

/** Null for a gate's own rule, whose meaning we cannot know. */
export function ruleWords(rule: string, policy?: Policy): string | null {
  return (
    RULE_WORDS.get(rule) ??
    policy?.rules.find((own) => customRuleId(own) === rule)?.description ??
    null
  );
}

/** The known rules that hold only what cannot be undone. */
export function isIrreversibleRule(rule: string): boolean {
  return RULE_WORDS.has(rule) && rule.startsWith("reeflex.policy/irreversible_");
}

const REFUSAL_WORDS = new Map([
  ["reeflex_hold_not_found", "it names no hold of its own"],
  ["reeflex_hold_not_approved", "its hold is not approved"],
  ["reeflex_hold_rejected", "its hold was denied"],
  ["reeflex_hold_expired", "its hold has ended, or its approval is void"],
  ["reeflex_hold_consumed", "its approval was already used"],
  ["reeflex_hold_envelope_mismatch", "it is not the action that was approved"],
  ["reeflex_hold_actor_mismatch", "it was approved for another agent"],
]);

/** Why a resubmission was refused. Clients match on the reason itself, so that is a code. */
export function refusalWords(reason: string): string {
  return REFUSAL_WORDS.get(reason) ?? reason;
}
