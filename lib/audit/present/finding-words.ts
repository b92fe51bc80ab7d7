// The wording of findings. No verifier compares it, so it may change in any release.
import type {
  Approval,
  Claim,
  Conflict,
  Ending,
  Facts,
  FindingCode,
  Ran,
  Timing,
  Ungoverned,
} from "@/lib/audit/report/v2/finding-kinds";
import type { FindingWords } from "@/lib/audit/report/v2/findings-csv";
import type { Finding } from "@/lib/audit/report/v2/report-format";
import { counted } from "@/lib/core/base/numbers";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { endingWords } from "@/lib/core/wording/result-words";
import { moment } from "./blocks";
import { failModeWords, gapWords } from "./coverage-blocks";

interface Wording<Code extends FindingCode> {
  title: string;
  what_to_do: string;
  detail(facts: Facts[Code]): string;
}

const PART_WORDS = {
  command: "a preview that seems to be cut short",
  argument: "an excerpt of an argument",
  files: "a part of the files that it runs or applies",
};

export const findingWording: { [Code in FindingCode]: Wording<Code> } = {
  ran_without_approval: {
    title: "A machine reported running an action that was denied or not approved",
    what_to_do:
      "Assume that it ran. Find out what it did, and why the agent or its gate did not obey.",
    detail: (facts) => {
      const standing =
        facts.authority === "denied" ? "been denied" : "no valid approval in the portal";
      return `${ranWords(facts)}. It had ${standing}.`;
    },
  },
  ran_another_action: {
    title: "A machine reported running another action than the one that it had asked about",
    what_to_do:
      "Treat what ran as not approved. If the machine sent it, it is in envelopes.jsonl under " +
      "the finding's first entry. Find out what changed the action after the decision.",
    detail: (facts) => `${ranWords(facts)}. What ran is not what was asked.`,
  },
  ran_ungoverned_against_policy: {
    title: "A machine reported running, in an outage, what the policy would have held or denied",
    what_to_do:
      "No person saw them. Review the rows of ungoverned.csv whose would_verdict is not allow, " +
      "with their commands in envelopes.jsonl, and set a stricter fail mode for the gate.",
    detail: ungovernedWords,
  },
  hook_lost: {
    title: "An agent's hook was reported lost",
    what_to_do:
      "Whatever that agent did meanwhile is in no log. Scope says for how long. Ask its person " +
      "why, and have them connect it again, or revoke its credential.",
    detail: ({ gate_name, email, kind, machine, state }) =>
      `The hook of ${email}'s ${agentTitle(kind)} on ${machine}, at ${gate_name}, was reported ` +
      `${gapWords(state)}.`,
  },
  ran_ungoverned: {
    title: "A machine reported running, in an outage, what the policy would have allowed",
    what_to_do:
      "They were recorded late, and no budget applied to them. ungoverned.csv has each. " +
      "Confirm that there was an outage, and that the fail mode is meant.",
    detail: ungovernedWords,
  },
  fail_mode_loosened: {
    title: "A gate's fail mode was loosened, so that more may run in an outage",
    what_to_do: "Confirm that it was meant, and see whether any action then ran ungoverned.",
    detail: ({ by, gate_name, from, to, reason }) =>
      `${who(by)} changed the fail mode of ${gate_name} from “${failModeWords(from)}” to ` +
      `“${failModeWords(to)}”. Their reason: ${reason}`,
  },
  contradicting_result: {
    title: "A machine reported different results for one action",
    what_to_do:
      "The first is the one counted. Compare them in results.csv, and ask whether the action " +
      "ran more than once.",
    detail: (facts) => `${ranWords(facts)}. ${firstReportWords(facts, facts.first)}`,
  },
  approval_after_denial_or_expiry: {
    title: "A gate claimed an approval after the hold had been denied or had ended",
    what_to_do:
      "Assume that the action ran without approval. " +
      "Find out what it did, and how the gate came to release it.",
    detail: conflictWords,
  },
  approval_claimed_twice: {
    title: "A gate claimed one approval for two actions",
    what_to_do:
      "One approval releases one action. Check what the second did, and why the gate did not hold it.",
    detail: (facts) =>
      `${claimWords(facts)}, for decision ${facts.first_decision_id} ` +
      `and again for ${facts.decision_id}.`,
  },
  approval_for_another_action: {
    title: "A gate claimed an approval for another action than the one held",
    what_to_do: "Compare the two actions in the gate's own log. Treat the second as not approved.",
    detail: (facts) => `${claimWords(facts)}, for an action with another envelope hash.`,
  },
  resolved_by_agent: {
    title: "A hold was resolved by an agent",
    what_to_do:
      "No person decided. Take the right to resolve holds away from that agent, and review " +
      "what it released.",
    detail: (facts) => `${claimWords(facts)} by the agent ${facts.agent}.`,
  },
  claim_contradicts_record: {
    title: "A gate's claim contradicts the portal's record",
    what_to_do:
      "The portal's record is what a person decided here. " +
      "Ask the gate's operator why the gate says otherwise, and whether the action ran.",
    detail: conflictWords,
  },
  restore_acknowledged: {
    title: "The database was restored, and later entries may have been lost",
    what_to_do:
      "Any entries made after the backup are not in this log. Ask for the incident's record, " +
      "and for any export or checkpoint from before the restore.",
    detail: restoreWords,
  },
  observe_mode: {
    title: "A gate was in observe mode, in which the engine allows what it would hold or deny",
    what_to_do:
      "No person sees such actions beforehand. Review any rows of decisions.csv that have an " +
      "observed_verdict, and confirm that the mode was meant.",
    detail: ({ by, gate_name, reason }) =>
      `${who(by)} put ${gate_name} in observe mode. Their reason: ${reason}`,
  },
  held_never_shown: {
    title: "An action was held but never shown to a person",
    what_to_do:
      "Check that the gate sends its holds to the portal, and in time. " +
      "If the entry is at the very end of the period, look in the next one.",
    detail: ({ gate_name, known_by, id, arrived }) =>
      arrived === "after_deadline"
        ? `Hold ${id} of ${gate_name} arrived after its own deadline.`
        : `${gate_name} reported ${known_by} ${id} as held, ` +
          "but no such hold had reached the inbox by the end of the period.",
  },
  resolved_only_at_gate: {
    title: "A hold was resolved only at the gate",
    what_to_do:
      "The portal did not see who decided. " +
      "Confirm it with that person, or have such holds decided in the portal.",
    detail: ({ gate_name, known_by, id, resolution, decided_by, reached_inbox }) => {
      const says = `${gate_name} says that ${known_by} ${id}`;
      if (!reached_inbox) return `${says}, which never reached the inbox, was ${resolution}.`;
      return `${says} was ${resolution} there${decided_by ? ` by ${decided_by}` : ""}.`;
    },
  },
  role_granted_before_approval: {
    title: "A role or team was granted within an hour before an approval that it enabled",
    what_to_do:
      "Confirm that it was meant to last, and was not granted to get this action through.",
    detail: (facts) =>
      `${approvalWords(facts)} ${facts.seconds} s after gaining the role or team that let them.`,
  },
  passkey_added_before_approval: {
    title: "A passkey was added within an hour before an approval that it signed",
    what_to_do:
      "Anyone with a member's password or session can add one. Confirm with the member that it is theirs.",
    detail: (facts) =>
      `${approvalWords(facts)} with a passkey that was added ${facts.seconds} s before.`,
  },
  approved_by_requester: {
    title: "A person approved what their own agent had asked for",
    what_to_do: "If duties must be kept apart, add an approval rule that excludes the requester.",
    detail: (facts) => `${approvalWords(facts)}, which their own agent had asked for.`,
  },
  approved_by_api_token: {
    title: "A hold was approved by API token",
    what_to_do:
      "A program or an agent can use a token. " +
      "Confirm that a person decided, or stop the rule from allowing tokens.",
    detail: (facts) => `${approvalWords(facts)} with the API token ${facts.api_token}.`,
  },
  approved_not_shown_whole: {
    title: "A hold was approved by a person who was not shown all of the action",
    what_to_do:
      "The approval released more than the person saw. " +
      "Find the whole action in the agent's own record, and check what it did.",
    detail: (facts) => `${approvalWords(facts)}, which came with only ${partsWords(facts.parts)}.`,
  },
  approved_after_rule_loosened: {
    title: "A hold was approved within a day after a rule that covered it was loosened",
    what_to_do:
      "Confirm that the change was meant to last, and was not made to get this action through.",
    detail: ({ hold_id, seconds, by, change, rule }) =>
      `Hold ${hold_id} was approved ${seconds} s after ${who(by)} ${change} the rule “${rule}”.`,
  },
  hold_lifted_by_rule: {
    title: "An admin's own rule allowed what a built-in rule would have held",
    what_to_do:
      "No person saw these actions. Read the rule under Scope, or in its policy's entry, and " +
      "confirm that it is as narrow as it was meant to be.",
    detail: ({ gate_name, rule, lifted }) =>
      `For ${gate_name}, ${rule} allowed an action that ${lifted} would have held.`,
  },
  short_retention: {
    title: "Commands were set to be erased after less than six months",
    what_to_do:
      "The entries stay, but what was approved can no longer be read. " +
      "Check the time against the rules that bind you.",
    detail: ({ by, days }) => `${who(by)} set commands to be erased after ${counted(days, "day")}.`,
  },
  conflicting_repeat: {
    title: "A gate sent a decision again with different facts",
    what_to_do:
      "The first record stands. Ask the gate's operator which is true, and whether decision " +
      "ids are being reused.",
    detail: ({ gate_name, decision_id, verdict, rule }) =>
      `${gate_name} sent decision ${decision_id} again, as ${verdict} under ${rule}.`,
  },
  gate_clock_off: {
    title: "A gate's times were over 5 minutes ahead of the portal's",
    what_to_do: "Set the gate's clock, and rely on the portal's times for these entries.",
    detail: timingWords,
  },
  log_ahead_of_clock: {
    title: "The portal's clock was set back, so entries are dated later than it read",
    what_to_do:
      "Their order holds. Each has the clock's reading as clock, and deadlines were judged by " +
      "that. Ask the operator whether the clock was wrong before it was set back, or after.",
    detail: ({ entry, dated, clock, seconds }) =>
      `Entry ${entry} is dated ${dated}, but the clock read ${clock}, ${seconds} s earlier.`,
  },
  key_changed: {
    title: "The key that signs the log was changed",
    what_to_do:
      "Confirm the new key with the operator by another way than this bundle. " +
      "Keep the old one for older bundles and receipts.",
    detail: ({ by, verifier_key, reason }) =>
      `${who(by)} changed it to ${verifier_key}. Their reason: ${reason}`,
  },
  approved_without_command: {
    title: "A hold was approved with no command or arguments shown",
    what_to_do:
      "Have the gate send the command, or the tool's arguments, with each hold, so that " +
      "reviewers see exactly what would run. Release 1 did not record whether a hold had " +
      "arguments, so for one of its holds, look at the envelope.",
    detail: (facts) => {
      const sent = facts.had_envelope ? "an envelope but no command" : "no command or arguments";
      return `${approvalWords(facts)}, which came with ${sent}.`;
    },
  },
  approved_within_seconds: {
    title: "A hold was approved within 5 seconds",
    what_to_do: "Ask whether the reviewer could have read the action in that time.",
    detail: (facts) => `${approvalWords(facts)} less than ${facts.seconds + 1} s after it arrived.`,
  },
  late_delivery: {
    title: "A gate's records arrived over an hour late",
    what_to_do:
      "Until they arrived, the log did not protect them. " +
      "Check the gate's connection, and whether its clock is behind.",
    detail: timingWords,
  },
};

export function wordFinding<Code extends FindingCode>({
  code,
  facts,
}: Finding<Code>): FindingWords {
  const { title, what_to_do, detail }: Wording<Code> = findingWording[code];
  const { records = 1 } = facts as { records?: number };
  const more = records > 1 ? ` It is the first of ${records} such records that day.` : "";
  return { title, detail: detail(facts) + more, what_to_do };
}

export function partsWords(parts: (keyof typeof PART_WORDS)[]): string {
  return parts.map((part) => PART_WORDS[part]).join(" and ");
}

function who(name: string | null): string {
  return name ?? "The portal";
}

function approvalWords({ email, hold_id }: Approval): string {
  return `${email} approved hold ${hold_id}`;
}

function ranWords(facts: Ran): string {
  const action = `the action of ${facts.known_by} ${facts.id}`;
  return `A machine of ${facts.gate_name} reported that ${action} ${endingWords(facts)}`;
}

function firstReportWords(later: Ending, first: Ending): string {
  return later.status === first.status && later.exit_code === first.exit_code
    ? "Its first report ended alike, but differs in its duration, its output or what ran."
    : `It had first reported that it ${endingWords(first)}.`;
}

function ungovernedWords({ gate_name, ran_at, fail_mode, verdict, rule }: Ungoverned): string {
  const ran =
    `A machine of ${gate_name} reported running an action at ${moment(ran_at, "UTC")}, ` +
    `in the fail mode ${fail_mode}.`;
  if (verdict === "allow") return ran;
  return `${ran} ${rule} would have ${verdict === "deny" ? "denied" : "held"} it.`;
}

function claimWords({ gate_name, hold_id, resolution }: Claim): string {
  return `${gate_name} says that hold ${hold_id} was ${resolution}`;
}

function conflictWords(facts: Claim & Conflict): string {
  const says = claimWords(facts);
  switch (facts.conflict) {
    case "portal_record":
      return `${says}, but the portal has it as ${facts.recorded}.`;
    case "earlier_claim":
      return `${says}, but it had reported it as ${facts.recorded}.`;
    case "deadline":
      return (
        `${says}, and that it allowed the action at ${facts.allowed_at}, ` +
        `after the deadline of ${facts.deadline}.`
      );
    case "decider":
      return `${says} by ${facts.claimed_by}, but the portal has ${facts.decided_by}.`;
    case "before_hold":
      return `${says}, before it had reached the inbox.`;
  }
}

function timingWords({ gate_name, dated, arrived }: Timing): string {
  return `A record that ${gate_name} dated ${dated} arrived at ${arrived}.`;
}

function restoreWords(facts: Facts["restore_acknowledged"]): string {
  const what =
    facts.abandoned_entries === null
      ? "acknowledged a restore. Entries may have been lost: the portal cannot tell"
      : `abandoned a history of ${facts.abandoned_entries} entries`;
  const remark = facts.after_period
    ? "It is the first entry after the period, so the period's last entries may be missing. "
    : "";
  return `${who(facts.by)} ${what}. ${remark}Their reason: ${facts.reason}`;
}
