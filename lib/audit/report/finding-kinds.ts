export type Severity = "high" | "medium" | "low";

/**
 * In the order in which the report lists them. Every kind is listed, so that "none found" is said
 * too.
 */
export const findingKinds = {
  approval_after_denial_or_expiry: {
    severity: "high",
    title: "A gate claimed an approval after the hold had been denied or had ended",
    what_to_do:
      "Assume that the action ran without approval. Find out what it did, and how the gate came to release it.",
  },
  approval_claimed_twice: {
    severity: "high",
    title: "A gate claimed one approval for two actions",
    what_to_do:
      "One approval releases one action. Check what the second did, and why the gate did not hold it.",
  },
  approval_for_another_action: {
    severity: "high",
    title: "A gate claimed an approval for another action than the one held",
    what_to_do: "Compare the two actions in the gate's own log. Treat the second as not approved.",
  },
  resolved_by_agent: {
    severity: "high",
    title: "A hold was resolved by an agent",
    what_to_do:
      "No person decided. Take the right to resolve holds away from that agent, and review what it released.",
  },
  claim_contradicts_record: {
    severity: "high",
    title: "A gate's claim contradicts the portal's record",
    what_to_do:
      "The portal's record is what a person decided here. Ask the gate's operator why the gate says otherwise, and whether the action ran.",
  },
  restore_acknowledged: {
    severity: "high",
    title: "The database was restored, and later entries may have been lost",
    what_to_do:
      "Any entries made after the backup are not in this log. Ask for the incident's record, and for any export or checkpoint from before the restore.",
  },
  observe_mode: {
    severity: "high",
    title: "A gate was in observe mode, in which the engine allows what it would hold or deny",
    what_to_do:
      "No person sees such actions beforehand. Review any rows of decisions.csv that have an observed_verdict, and confirm that the mode was meant.",
  },
  held_never_shown: {
    severity: "medium",
    title: "An action was held but never shown to a person",
    what_to_do:
      "Check that the gate sends its holds to the portal, and in time. If the entry is at the very end of the period, look in the next one.",
  },
  resolved_only_at_gate: {
    severity: "medium",
    title: "A hold was resolved only at the gate",
    what_to_do:
      "The portal did not see who decided. Confirm it with that person, or have such holds decided in the portal.",
  },
  role_granted_before_approval: {
    severity: "medium",
    title: "A role or team was granted within an hour before an approval that it enabled",
    what_to_do:
      "Confirm that it was meant to last, and was not granted to get this action through.",
  },
  passkey_added_before_approval: {
    severity: "medium",
    title: "A passkey was added within an hour before an approval that it signed",
    what_to_do:
      "Anyone with a member's password or session can add one. Confirm with the member that it is theirs.",
  },
  approved_by_requester: {
    severity: "medium",
    title: "A person approved what their own agent had asked for",
    what_to_do: "If duties must be kept apart, add an approval rule that excludes the requester.",
  },
  approved_by_api_token: {
    severity: "medium",
    title: "A hold was approved by API token",
    what_to_do:
      "A program or an agent can use a token. Confirm that a person decided, or stop the rule from allowing tokens.",
  },
  approved_not_shown_whole: {
    severity: "medium",
    title: "A hold was approved by a person who was not shown all of the action",
    what_to_do:
      "The approval released more than the person saw. Find the whole action in the agent's own record, and check what it did.",
  },
  approved_after_rule_loosened: {
    severity: "medium",
    title: "A hold was approved within a day after a rule that covered it was loosened",
    what_to_do:
      "Confirm that the change was meant to last, and was not made to get this action through.",
  },
  hold_lifted_by_rule: {
    severity: "medium",
    title: "An admin's own rule allowed what a built-in rule would have held",
    what_to_do:
      "No person saw these actions. Read the rule under Scope, or in its policy's entry, and confirm that it is as narrow as it was meant to be.",
  },
  short_retention: {
    severity: "medium",
    title: "Commands were set to be erased after less than six months",
    what_to_do:
      "The entries stay, but what was approved can no longer be read. Check the time against the rules that bind you.",
  },
  conflicting_repeat: {
    severity: "medium",
    title: "A gate sent a decision again with different facts",
    what_to_do:
      "The first record stands. Ask the gate's operator which is true, and whether decision ids are being reused.",
  },
  gate_clock_off: {
    severity: "medium",
    title: "A gate's times were over 5 minutes ahead of the portal's",
    what_to_do: "Set the gate's clock, and rely on the portal's times for these entries.",
  },
  log_ahead_of_clock: {
    severity: "medium",
    title: "The portal's clock was set back, so entries are dated later than it read",
    what_to_do:
      "Their order holds. Each has the clock's reading as clock, and deadlines were judged by " +
      "that. Ask the operator whether the clock was wrong before it was set back, or after.",
  },
  key_changed: {
    severity: "medium",
    title: "The key that signs the log was changed",
    what_to_do:
      "Confirm the new key with the operator by another way than this bundle. Keep the old one for older bundles and receipts.",
  },
  approved_without_command: {
    severity: "low",
    title: "A hold was approved with no command shown",
    what_to_do:
      "Have the gate send the command with each hold, so that reviewers see exactly what would run.",
  },
  approved_within_seconds: {
    severity: "low",
    title: "A hold was approved within 5 seconds",
    what_to_do: "Ask whether the reviewer could have read the action in that time.",
  },
  late_delivery: {
    severity: "low",
    title: "A gate's records arrived over an hour late",
    what_to_do:
      "Until they arrived, the log did not protect them. Check the gate's connection, and whether its clock is behind.",
  },
} as const satisfies Record<string, { severity: Severity; title: string; what_to_do: string }>;

export type FindingCode = keyof typeof findingKinds;

/** Release 1's reports lack these kinds, and must still come out the same. */
export const LISTED_ONLY_IF_FOUND: FindingCode[] = [
  "approved_not_shown_whole",
  "log_ahead_of_clock",
];
