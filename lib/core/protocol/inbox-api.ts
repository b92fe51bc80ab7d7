import { z } from "zod";
import { OMISSIONS } from "./reported-files";
import { appliedRule } from "./approval-rule";
import { denialFacts } from "./denials-api";
import { authentications } from "./entries";
import { verdicts } from "./gate-records";
import { grantItem, grantOffer } from "./grants-api";
import { impactView } from "./impact";
import { limits } from "./limits";
import { pageQuery, searchText } from "./lists";
import { entryItem } from "./log-api";
import { environments } from "./normalise";
import { resultFacts } from "./results-api";
import { segments } from "./segments";
import { ungovernedFacts } from "./ungoverned-api";

export const holdStatuses = [
  "pending",
  "approved",
  "denied",
  "expired",
  "withdrawn",
  "resolved_at_gate",
] as const;

const text = z.string();
const optionalText = text.nullable();
const gate = z.object({ id: text, name: text }).describe("The gate that it came through.");

const fields = z.array(
  z.object({ name: text, value: segments.describe("The value, with likely secrets masked.") }),
);

const actionFacts = {
  gate,
  decision_id: text.describe("The id that the gate or the engine gave its decision."),
  envelope_hash: text.describe("The hash of the action's envelope. It does not cover the command."),
  verb: text.describe("The kind of action, such as `delete`."),
  environment: text.describe("The environment that the action counts as running in."),
  system: optionalText.describe("The system that it acts in, if that was given."),
  count: z.int().nullable().describe("How many objects it touches, if that was given."),
  agent_id: optionalText.describe("The name that the agent gave."),
  session: optionalText.describe("The agent's session, if that is known."),
  rule: text.describe("The id of the rule that gave the verdict."),
  policy: z
    .int()
    .nullable()
    .describe("The version of the policy that decided. Null unless the built-in engine did."),
  sentence: text.describe("The action in plain words. The wording may change."),
  asker: text.describe(
    "Who asked, in plain words: the member whose credential it was, and " +
      "the agent and repository as the agent names them. The wording may change.",
  ),
  summary: optionalText.describe(
    "The start of the command or target, masked. Null when " +
      "the gate sent no envelope, or that was erased.",
  ),
  command_erased: z.boolean().describe("Whether its envelope has been erased."),
};

export const inboxQuery = z.object({
  ...pageQuery,
  status: z
    .enum([...holdStatuses, "closed"])
    .optional()
    .describe("Only holds with this status. `closed` is any but `pending`."),
  id: z.array(text).max(limits.setSize).optional().describe("Only the holds with these ids."),
  gate: text.optional().describe("Only holds of the gate with this id."),
  environment: z.enum(environments).optional().describe("Only holds in this environment."),
  mine: z
    .enum(["true", "false"])
    .optional()
    .describe("Only holds that the caller may approve, and has not yet."),
  q: searchText,
});

export const holdItem = z.object({
  id: text.describe("The portal's id for the hold, which the inbox's routes take."),
  hold_id: text.describe("The id by which its gate or agent knows the hold."),
  status: z
    .enum(holdStatuses)
    .describe(
      "`resolved_at_gate` means that its gate reported an outcome while it was pending here.",
    ),
  digest: text.describe("Stands for this very hold and action. A decision must send it back."),
  task_id: optionalText.describe("Set if it is about a task, and so releases no action."),
  ...actionFacts,
  claimed_environment: optionalText.describe(
    "What the gate said, if its registration makes the action count as another `environment`.",
  ),
  irreversible: z
    .boolean()
    .describe(
      "The envelope or the rule says that it cannot be undone. False does not say that it can.",
    ),
  stakes: optionalText.describe(
    "The detail's `impact` as one masked line. The wording may change.",
  ),
  opened_at: text.describe("When the portal recorded the hold."),
  expires_at: optionalText.describe("The deadline, or null if it has none."),
  closed_at: optionalText.describe("When its ending was recorded."),
  decided_by: optionalText.describe(
    "The email of the member who decided. A gate's claim is never shown here.",
  ),
  reason: optionalText.describe("Why it was decided, or ended."),
  spent_at: optionalText.describe("When its approval was used."),
  void_at: optionalText.describe(
    "When its unused approval was made void. The status stays `approved`.",
  ),
  ...resultFacts,
  approvals: z
    .object({
      given: z.int().describe("The approvals that count now."),
      needed: z.int().describe("How many there must be at least."),
    })
    .nullable()
    .describe("How the vote stands. Null unless the hold is pending."),
  opened_index: z.int().describe("The log entry that opened it."),
  closed_index: z.int().nullable().describe("The log entry that closed it."),
});

export const decisionItem = z.object({
  ...actionFacts,
  verdict: z
    .enum([...verdicts, "ungoverned"])
    .describe(
      "What the gate or the engine answered. It does not say what then ran. `ungoverned` is no " +
        "decision, but a machine's late report of what it let run during an outage.",
    ),
  ungoverned: ungovernedFacts.nullable().describe("Set if the verdict is `ungoverned`."),
  reason: optionalText.describe("The built-in engine's reason."),
  observed: z
    .object({
      verdict: z.enum(verdicts).describe("What the policy would have answered."),
      rule: text.describe("The rule that would have decided."),
    })
    .nullable()
    .describe("Set if its gate's observe mode allowed what the policy would not."),
  grant: z
    .object({ id: text, use: z.int().describe("Which of its uses this was, from 1.") })
    .nullable()
    .describe("Set if a grant allowed it, so that no person saw it."),
  ...resultFacts,
  occurred_at: text.describe("When it was decided, by the clock of whoever decided."),
  received_at: text.describe("When the portal recorded it."),
  log_index: z.int().describe("The log entry that records it."),
  parent_decision_id: optionalText.describe(
    "For an action that was sent again, the decision that held it.",
  ),
  hold_id: optionalText.describe("The id by which its gate or agent knows its hold."),
  hold: holdItem
    .pick({
      id: true,
      status: true,
      decided_by: true,
      void_at: true,
      spent_at: true,
      expires_at: true,
    })
    .nullable()
    .describe(
      "The portal's own record of the hold, if it has one and that is about the same action.",
    ),
  claim: z
    .object({
      resolution: text.describe("`approved`, `rejected` or `expired`."),
      by_type: optionalText.describe("`human` or `agent`."),
      by: optionalText.describe("Who the gate says resolved it."),
    })
    .nullable()
    .describe("What the gate says became of the hold."),
  claim_conflict: optionalText.describe(
    "How the gate's word contradicts the portal's record of the hold, as a sentence.",
  ),
  resubmissions: z
    .array(
      z.object({
        decision_id: text.describe("The later decision's id."),
        log_index: z.int().describe("The log entry that records it."),
      }),
    )
    .describe("Later decisions that name this one as their parent."),
  conflicts: z.int().describe("How many later records of this decision contradicted it."),
});

const fileView = z.object({
  path: segments.describe("As the command names it, made absolute."),
  real_path: segments.nullable().describe("Where the path leads, if that is through a link."),
  sha256: text.nullable().describe("Null unless all of the text is shown, with nothing masked."),
  text: segments.nullable().describe("The part that set the price is marked `priced`."),
  omitted: z
    .enum(OMISSIONS)
    .nullable()
    .describe("Why the text is missing or, for `cut`, is no more than the file's start."),
  priced_line: z.int().nullable().describe("The line on which the part marked `priced` starts."),
});

export const actionView = z.object({
  command: segments
    .nullable()
    .describe("What would run: `params.command`, or else `context.command_preview`."),
  command_looks_cut: z
    .boolean()
    .describe(
      "The gate sent only a preview, which has exactly 200 characters or ends in an ellipsis.",
    ),
  differing_preview: segments
    .nullable()
    .describe("The gate's preview, if it is neither the command nor its start."),
  priced_because: segments
    .nullable()
    .describe("Why it was priced so. The part of `command` that it names is marked `priced`."),
  priced_by: z
    .enum(["client", "portal"])
    .describe("Whose word `priced_because` is. The portal prices a call to `POST /v1/calls`."),
  tool: segments.nullable().describe("The tool that was called. Null when the command says all."),
  target: segments.nullable().describe("What it acts on, from `target.ref`."),
  arguments: fields.describe("The call's arguments, from `params`."),
  place: fields.describe(
    "Where the agent says that it would run: machine, folder, branch and so on.",
  ),
  place_is_bound: z
    .boolean()
    .describe("If false, `place` is only where it was asked, and an approval is good anywhere."),
  files: z
    .array(fileView)
    .describe("The scripts and manifests that an approval binds, from `context.files`."),
  explanation: segments.nullable().describe("The agent's own explanation."),
  prompt: segments
    .nullable()
    .describe("What the developer last asked the agent for, as the agent's machine reports it."),
  on_behalf_of: segments.nullable().describe("Whom the agent says that it acts for."),
  session_id: segments.nullable().describe("The agent's session."),
  rest: fields.describe("All else in the envelope, so that nothing the gate sent is out of sight."),
  masked: z.int().describe("How many likely secrets are masked."),
});

const approvalView = z.object({
  rules: z
    .array(appliedRule.extend({ given: z.int().describe("The approvals that this rule counts.") }))
    .describe("The approval rules that apply, as they were when the hold opened."),
  votes: z
    .array(
      z.object({
        email: text,
        decision: z.enum(["approve", "deny"]).describe("How the member voted."),
        reason: text.describe("The reason that they gave."),
        time: text.describe("When the vote was recorded."),
        authentication: z.enum(authentications).describe("How they proved who they are."),
        entry: z.int().describe("The log entry that records the vote."),
        grant: z.boolean().describe("Whether they would also allow the same for a while."),
        counts: z
          .boolean()
          .describe(
            "False for an approval that does not count, as when its voter lost their right.",
          ),
      }),
    )
    .describe("Each approval or denial so far."),
  comments: z
    .array(
      z.object({
        email: text,
        comment: text.describe("The comment's text."),
        time: text.describe("When it was recorded."),
        entry: z.int().describe("The log entry that records it."),
      }),
    )
    .describe("What members wrote about the hold."),
  needless_by: z.array(text).describe("The emails of those who have marked it as needless."),
  requester: optionalText.describe("The email of the member whose agent asked, if that is known."),
  requester_unknown: z
    .boolean()
    .describe("A rule excludes the requester, but nobody is known to have asked."),
  too_few_approvers: z
    .boolean()
    .describe("It is pending, and would stay so even if every entitled member approved."),
  needs_passkey: z.boolean().describe("An approval must be signed with a passkey."),
  cannot_approve: optionalText.describe("Why the caller may not approve, or null if they may."),
  cannot_deny: optionalText.describe("Why the caller may not deny, or null if they may."),
  has_passkey: z.boolean().describe("Whether the caller has a passkey."),
});

export const holdDetail = holdItem.extend({
  ...denialFacts.shape,
  approval: approvalView.describe("Who must approve, who has voted, and what the caller may do."),
  undo: z
    .object({
      kind: z
        .enum(["reversible", "recoverable", "irreversible", "unknown"])
        .describe("From `axes.reversibility`, unless the command or the rule says worse."),
      words: text.describe("The same in plain words."),
    })
    .describe("Whether the action can be undone."),
  reach: z.array(text).describe("How far the action reaches, in plain words."),
  impact: impactView
    .nullable()
    .describe(
      "What is at stake, as the agent's machine reports it in `context.impact`, with likely " +
        "secrets masked. Null if it sent none that is valid, or that was erased.",
    ),
  understated: z
    .object({
      described: text.describe("What the gate said of the action."),
      found: text.describe("What the portal read in the command."),
    })
    .nullable()
    .describe(
      "Set if the command is worse than its description. The " +
        "sentence, `undo` and `reach` follow the command.",
    ),
  not_shown: z
    .array(text)
    .describe("A sentence for each part of the action that its client left out."),
  action: actionView
    .nullable()
    .describe("The envelope, with likely secrets masked. Null if there is none to show."),
  ran: z
    .array(
      z.object({
        log_index: z.int().describe("The entry of the report."),
        action: actionView.describe("Its envelope, with likely secrets masked."),
      }),
    )
    .describe("What ran instead, for each result that differs and whose envelope is kept."),
  altered: optionalText.describe(
    "Why the stored hold no longer matches the signed log. Such a hold cannot be approved.",
  ),
  erased: z
    .object({
      entry: z.int().describe("The log entry that records the erasure."),
      time: text.describe("When it was erased."),
      cause: z
        .enum(["requested", "retention"])
        .describe("An admin asked for it, or its time to be kept was over."),
      copies: z.int().nullable().describe("If it was on request, how many copies it took."),
    })
    .nullable()
    .describe("Set if its envelope has been erased."),
  rule_words: optionalText.describe("What `rule` means, if the portal knows that rule."),
  other_rules: z
    .array(
      z.object({
        rule: text.describe("The rule's id."),
        words: optionalText.describe("What it means, if the portal knows that rule."),
      }),
    )
    .describe("The engine's other rules that matched too."),
  unknown_tool: z
    .string()
    .nullable()
    .describe("For a tool that the engine did not know: its name for the policy's `tools`."),
  grant: grantItem.nullable().describe("The grant that came of its approval."),
  grant_offer: grantOffer.describe("The grant that may be given with its approval, or why none."),
  renews_budget: z.boolean().describe("Approving it gives its session a fresh allowance."),
  gate_reason: optionalText.describe("The reason that the gate or the engine gave for holding it."),
  gate_last_polled_at: optionalText.describe("When its gate last asked for outcomes."),
  ack: z
    .object({
      outcome: text.describe("`applied` or `refused`."),
      reason: optionalText.describe("The reason that the gate's engine gave."),
    })
    .nullable()
    .describe("What the gate says that its engine did with the decision."),
  claim: decisionItem.shape.claim,
  claim_conflict: decisionItem.shape.claim_conflict,
  just_before: z
    .array(
      decisionItem.pick({
        decision_id: true,
        session: true,
        verdict: true,
        sentence: true,
        summary: true,
        occurred_at: true,
        observed: true,
        grant: true,
        hold: true,
        claim: true,
        claim_conflict: true,
      }),
    )
    .describe(
      "The last decisions of its session, and those of its agent whose session is not known, " +
        "newest first. With no session, those of its agent. Empty for a developer.",
    ),
  precedents: z
    .array(holdItem)
    .describe(
      "Earlier approvals and denials of the same action, newest first. Empty for a developer.",
    ),
  history: z.array(entryItem).describe("The log's entries about this hold."),
});

export const decisionsQuery = z.object({
  ...pageQuery,
  gate: text.optional().describe("Only decisions of the gate with this id."),
  verdict: z
    .enum([...verdicts, "observed", "ungoverned"])
    .optional()
    .describe("Only decisions with this verdict. `observed` is what only observe mode allowed."),
  q: searchText,
  rows: z
    .enum(["decisions", "actions"])
    .default("decisions")
    .describe(
      "`actions` leaves out the resubmission of an approved " +
        "action when its first decision is listed.",
    ),
});

export const decidedCommand = z.object({
  command: segments
    .nullable()
    .describe("The whole command, masked. Null if the action has none, or it was erased."),
  arguments: optionalText.describe(
    "For a result's entry: the arguments of what ran, as one masked line.",
  ),
});

export type HoldStatus = (typeof holdStatuses)[number];
export type InboxQuery = z.infer<typeof inboxQuery>;
export type HoldItem = z.infer<typeof holdItem>;
export type HoldDetail = z.infer<typeof holdDetail>;
export type ActionView = z.infer<typeof actionView>;
export type FileView = z.infer<typeof fileView>;
export type Field = ActionView["arguments"][number];
export type DecisionsQuery = z.infer<typeof decisionsQuery>;
export type DecidedCommand = z.infer<typeof decidedCommand>;
export type DecisionItem = z.infer<typeof decisionItem>;
export type ApprovalView = z.infer<typeof approvalView>;
