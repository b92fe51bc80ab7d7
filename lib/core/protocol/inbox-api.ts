import { z } from "zod";
import { appliedRule } from "./approval-rule";
import { authentications } from "./entries";
import { typedText } from "./fields";
import { verdicts } from "./gate-records";
import { limits } from "./limits";
import { pageQuery, searchText } from "./lists";
import { entryItem } from "./log-api";
import { environments } from "./normalise";
import { passkeyAssertion } from "./passkey-proof";
import { segments } from "./segments";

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
const gate = z.object({ id: text, name: text });

const fields = z.array(z.object({ name: text, value: segments }));

const actionFacts = {
  gate,
  decision_id: text,
  envelope_hash: text,
  verb: text,
  environment: text,
  system: optionalText,
  count: z.int().nullable(),
  agent_id: optionalText,
  session: optionalText,
  rule: text,
  /** The version of the policy that decided. Null unless the built-in engine did. */
  policy: z.int().nullable(),
  sentence: text,
  /**
   * The start of the command or target, masked. Null when the gate sent no envelope, or that was
   * erased.
   */
  summary: optionalText,
  command_erased: z.boolean(),
};

export const inboxQuery = z.object({
  ...pageQuery,
  status: z.enum([...holdStatuses, "closed"]).optional(),
  gate: text.optional(),
  environment: z.enum(environments).optional(),
  /** Only holds that the caller may approve, and has not yet. */
  mine: z.enum(["true", "false"]).optional(),
  q: searchText,
});

export const holdItem = z.object({
  id: text,
  hold_id: text,
  status: z.enum(holdStatuses),
  digest: text,
  /** Set if it is about a task, and so releases no action. */
  task_id: optionalText,
  ...actionFacts,
  /** What the gate said, if its registration makes the action count as another `environment`. */
  claimed_environment: optionalText,
  /** The envelope or the rule says that it cannot be undone. False does not say that it can. */
  irreversible: z.boolean(),
  opened_at: text,
  expires_at: optionalText,
  closed_at: optionalText,
  /** Only ever a member of the portal. A gate's claim is in `claim`. */
  decided_by: optionalText,
  reason: optionalText,
  spent_at: optionalText,
  void_at: optionalText,
  /** While it is pending: the approvals that count now, and how many there must be at least. */
  approvals: z.object({ given: z.int(), needed: z.int() }).nullable(),
  opened_index: z.int(),
  closed_index: z.int().nullable(),
});

export const decisionItem = z.object({
  ...actionFacts,
  verdict: z.enum(verdicts),
  /** The built-in engine's reason. */
  reason: optionalText,
  /** Its gate was in observe mode, so it was allowed. This is what would have been answered. */
  observed: z.object({ verdict: z.enum(verdicts), rule: text }).nullable(),
  occurred_at: text,
  received_at: text,
  log_index: z.int(),
  parent_decision_id: optionalText,
  hold_id: optionalText,
  /** The portal's own record of the hold, if it has one and that is about the same action. */
  hold: holdItem.pick({ id: true, status: true, decided_by: true }).nullable(),
  /** What the gate says became of the hold. */
  claim: z.object({ resolution: text, by_type: optionalText, by: optionalText }).nullable(),
  /** How the gate's word contradicts the portal's record of the hold, as a sentence. */
  claim_conflict: optionalText,
  resubmissions: z.array(z.object({ decision_id: text, log_index: z.int() })),
  conflicts: z.int(),
});

export const actionView = z.object({
  command: segments.nullable(),
  /** The gate sent only a preview, which has exactly 200 characters or ends in an ellipsis. */
  command_looks_cut: z.boolean(),
  /** The gate's preview, if it is neither the command nor its start. */
  differing_preview: segments.nullable(),
  /**
   * Why the agent's client priced it so, in its own report. The part of `command` that it names is
   * marked `priced`.
   */
  priced_because: segments.nullable(),
  /** Null when the command says all. */
  tool: segments.nullable(),
  target: segments.nullable(),
  arguments: fields,
  place: fields,
  explanation: segments.nullable(),
  on_behalf_of: segments.nullable(),
  session_id: segments.nullable(),
  /** All else in the envelope, so that nothing the gate sent is out of sight. */
  rest: fields,
  masked: z.int(),
});

const approvalView = z.object({
  /** As they were when the hold opened, each with the approvals that it counts. */
  rules: z.array(appliedRule.extend({ given: z.int() })),
  votes: z.array(
    z.object({
      email: text,
      decision: z.enum(["approve", "deny"]),
      reason: text,
      time: text,
      authentication: z.enum(authentications),
      entry: z.int(),
      counts: z.boolean(),
    }),
  ),
  comments: z.array(z.object({ email: text, comment: text, time: text, entry: z.int() })),
  requester: optionalText,
  requester_unknown: z.boolean(),
  /** It is pending, and would stay so even if every entitled member approved. */
  too_few_approvers: z.boolean(),
  needs_passkey: z.boolean(),
  /** Why the caller may not, or null if they may. */
  cannot_approve: optionalText,
  cannot_deny: optionalText,
  has_passkey: z.boolean(),
});

export const holdDetail = holdItem.extend({
  approval: approvalView,
  undo: z.object({
    kind: z.enum(["reversible", "recoverable", "irreversible", "unknown"]),
    words: text,
  }),
  reach: z.array(text),
  /**
   * Set if the command is worse than its description. The sentence, `undo` and `reach` follow the
   * command.
   */
  understated: z.object({ described: text, found: text }).nullable(),
  /** A sentence for each part of the action that its client left out. */
  not_shown: z.array(text),
  action: actionView.nullable(),
  /** Why the stored hold no longer matches the signed log. Such a hold cannot be approved. */
  altered: optionalText,
  /** The entry that erased its envelope and, if that was on request, how many copies it took. */
  erased: z
    .object({
      entry: z.int(),
      time: text,
      cause: z.enum(["requested", "retention"]),
      copies: z.int().nullable(),
    })
    .nullable(),
  rule_words: optionalText,
  /** The engine's other rules that matched too. */
  other_rules: z.array(z.object({ rule: text, words: optionalText })),
  /** Approving it gives its session a fresh allowance. */
  renews_budget: z.boolean(),
  gate_reason: optionalText,
  gate_last_polled_at: optionalText,
  ack: z.object({ outcome: text, reason: optionalText }).nullable(),
  claim: decisionItem.shape.claim,
  claim_conflict: decisionItem.shape.claim_conflict,
  just_before: z.array(
    decisionItem.pick({
      decision_id: true,
      verdict: true,
      sentence: true,
      summary: true,
      occurred_at: true,
      observed: true,
      hold: true,
      claim: true,
      claim_conflict: true,
    }),
  ),
  precedents: z.array(holdItem),
  history: z.array(entryItem),
});

const decided = {
  decision: z.enum(["approve", "deny"]),
  reason: typedText(limits.reasonCharacters),
};
const passkey = z.strictObject({ ...passkeyAssertion.shape, nonce: text }).optional();

/**
 * With a denial of a hold that the engine opened, `stop_session` also stops its agent's session.
 */
export const decisionBody = z.strictObject({
  ...decided,
  digest: text,
  passkey,
  stop_session: z.boolean().optional(),
});

export const setDecisionBody = z.strictObject({
  ...decided,
  holds: z
    .array(z.strictObject({ id: text, digest: text }))
    .min(1)
    .max(limits.setSize)
    .refine((holds) => new Set(holds.map(({ id }) => id)).size === holds.length, {
      error: "must not name a hold twice",
    }),
  passkey,
  stop_session: z.boolean().optional(),
});

/** Each item has either the hold as it now stands, or why nothing was recorded for it. */
export const setOutcome = z.object({
  items: z.array(
    z.object({
      id: text,
      hold: holdItem.nullable(),
      refusal: z.object({ code: text, detail: text }).nullable(),
    }),
  ),
});

export const challengeBody = z.strictObject({
  ...decided,
  digests: z.array(text).min(1).max(limits.setSize),
});
export const decisionChallenge = z.object({
  nonce: text,
  challenge: text,
  rp_id: text,
  credentials: z.array(text),
});

export const commentBody = z.strictObject({ comment: typedText(limits.reasonCharacters) });

export const recentReasons = z.object({ approve: z.array(text), deny: z.array(text) });

export const decisionsQuery = z.object({
  ...pageQuery,
  gate: text.optional(),
  /** `observed` is what only observe mode allowed. */
  verdict: z.enum([...verdicts, "observed"]).optional(),
  q: searchText,
  /**
   * `actions` leaves out the resubmission of an approved action when its first decision is listed.
   */
  rows: z.enum(["decisions", "actions"]).default("decisions"),
});

export type HoldStatus = (typeof holdStatuses)[number];
export type InboxQuery = z.infer<typeof inboxQuery>;
export type HoldItem = z.infer<typeof holdItem>;
export type HoldDetail = z.infer<typeof holdDetail>;
export type ActionView = z.infer<typeof actionView>;
export type Field = ActionView["arguments"][number];
export type DecisionBody = z.infer<typeof decisionBody>;
export type RecentReasons = z.infer<typeof recentReasons>;
export type DecisionsQuery = z.infer<typeof decisionsQuery>;
export type DecisionItem = z.infer<typeof decisionItem>;
export type ApprovalView = z.infer<typeof approvalView>;
export type SetDecisionBody = z.infer<typeof setDecisionBody>;
export type SetOutcome = z.infer<typeof setOutcome>;
export type ChallengeBody = z.infer<typeof challengeBody>;
export type DecisionChallenge = z.infer<typeof decisionChallenge>;
