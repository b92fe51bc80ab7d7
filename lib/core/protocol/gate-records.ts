// What gates and agents send, and what they get back.
import { z } from "zod";
import { envelopeSchema } from "./envelope-schema";
import { label, opaqueId, reasonText, sha256Hex, textUpTo, timeText, waitSeconds } from "./fields";
import { limits } from "./limits";
import { verbs } from "./normalise";

const count = z.int().min(0);
const agentId = textUpTo(limits.idCharacters).nullish().describe("The agent that asked.");
const signatureAlgorithm = z
  .literal("hmac-sha256")
  .nullish()
  .describe("The signature's algorithm, of which there is only one.");

export const verdicts = ["allow", "deny", "require_approval"] as const;
export const claimedResolutions = ["approved", "rejected", "expired"] as const;

export const claimedDecider = z.strictObject({
  type: z.enum(["human", "agent"]).describe("Whether a person or a program decided."),
  id: label,
});

export const holdRecord = z.strictObject({
  hold_id: opaqueId.describe(
    "The gate's own id for the hold. A repeat is a duplicate, or 422 if " +
      "its `decision_id`, `envelope_hash` or envelope differs.",
  ),
  decision_id: opaqueId.describe("The gate's own id for the decision that held the action."),
  verb: label.min(1).describe("The kind of action, such as `delete`."),
  target_environment: label
    .min(1)
    .describe(
      "Where it would run. A gate cannot claim a milder " +
        "environment than it was registered with.",
    ),
  rule: label.min(1).describe("The id of the gate's rule that held it."),
  envelope_hash: sha256Hex.describe(
    "The SHA-256 of the envelope's `action`, `axes`, `magnitude` and " +
      "`target`, as compact JSON with sorted keys and all but " +
      "printable ASCII escaped. It does not cover the command.",
  ),
  created_ts: timeText.describe("When the gate held the action, by its own clock."),
  target_system: label.nullish().describe("The system that it acts in."),
  magnitude_count: count.nullish().describe("How many objects it touches."),
  agent_id: agentId,
  reason: reasonText.nullish().describe("Why the gate held it, for the reviewer."),
  expires_ts: timeText
    .nullish()
    .describe("The deadline. With none, the hold waits until it is decided."),
  sig_alg: signatureAlgorithm,
  envelope: envelopeSchema
    .nullish()
    .describe(
      "The whole envelope, so that the reviewer sees the command. It must " +
        "agree with the other fields, and hash to `envelope_hash`.",
    ),
});

export const evidenceRecord = z.strictObject({
  decision_id: opaqueId.describe(
    "The gate's own id for the decision. Its first record stands, and a " +
      "repeat is logged if it adds a resolution or contradicts it.",
  ),
  verdict: z.enum(verdicts).describe("What the gate answered."),
  rule: label.min(1).describe("The id of the gate's rule that decided."),
  envelope_hash: sha256Hex.describe("The hash of the action's envelope, as for a hold."),
  occurred_ts: timeText.describe("When the gate decided, by its own clock."),
  action: z
    .strictObject({
      verb: z.enum(verbs).describe("The kind of action."),
      target_environment: label.min(1).describe("Where it would run."),
      target_system: label.nullish().describe("The system that it acts in."),
    })
    .describe("What was decided on."),
  magnitude: z
    .strictObject({ count: count.nullish().describe("How many objects it touches.") })
    .nullish()
    .describe("How large the action is."),
  agent_id: agentId,
  traceparent: label.nullish().describe("The request's W3C trace context."),
  sig_alg: signatureAlgorithm,
  hold: z
    .strictObject({
      hold_id: opaqueId.describe("The gate's own id for the hold."),
      parent_decision_id: opaqueId
        .nullish()
        .describe("For an action that was sent again, the decision that held it."),
      resolution: z
        .enum(claimedResolutions)
        .nullish()
        .describe(
          "What the gate says became of the hold. It closes a pending " +
            "hold as `resolved_at_gate`, or uses up its approval.",
        ),
      decided_by: claimedDecider
        .nullish()
        .describe("Who the gate says resolved it. This is only ever shown as the gate's claim."),
    })
    .nullish()
    .describe("The hold that this decision opened or followed."),
  envelope: envelopeSchema
    .nullish()
    .describe(
      "The whole envelope. It must agree with the other fields, and hash to `envelope_hash`.",
    ),
});

/** No public source shows this body, so unknown keys are tolerated. */
export const ackRecord = z.object({
  hold_id: opaqueId.describe("The gate's own id for the hold."),
  outcome: z
    .enum(["applied", "refused"])
    .describe("What the gate's engine did with the portal's decision."),
  core_reason: reasonText.nullish().describe("The reason that the gate's engine gave."),
});

export const withdrawalRecord = z.strictObject({
  hold_id: opaqueId.describe(
    "The gate's own id for the hold. An unknown or ended one counts as a duplicate.",
  ),
  reason: reasonText.nullish().describe("Why it is withdrawn."),
});

export const batchReply = z.object({
  accepted: count.describe("The same as `stored`."),
  stored: count.describe("How many records were new. They are committed before this reply."),
  duplicates: count.describe("How many records changed nothing."),
  total: count.describe("How many records the batch had."),
});

export const feedQuery = z.object({
  // An unescaped `+` in a query string arrives as a space.
  since: z
    .string()
    .transform((text) => text.replace(/ (\d\d:\d\d)$/, "+$1"))
    .pipe(timeText)
    .optional()
    .describe(
      "Gives the 1,000 outcomes whose `resolved_ts` is next after this. With " +
        "none: the newest 1,000 or the last 20 minutes, whichever is more.",
    ),
  hold_id: z
    .array(opaqueId)
    .optional()
    .describe("Only these holds. Repeat the parameter for each."),
  wait: waitSeconds,
});

export const feedRow = z.object({
  hold_id: z.string().describe("The gate's own id for the hold."),
  decision: z
    .enum(["approve", "deny", "expired"])
    .describe(
      "`expired` also covers a withdrawal, and an approval that was made void. " +
        "That row replaces the earlier `approve`, at the end of the feed.",
    ),
  decided_by: z
    .object({ type: z.literal("human"), id: z.string() })
    .nullable()
    .describe("The member who decided, whose `id` is their email. Null for `expired`."),
  reason: z.string().describe("The member's reason, or why the hold ended without one."),
  resolved_ts: z.string().describe("It rises in commit order, so it is a safe value for `since`."),
  envelope_hash: z.string().describe("The hash of the action that this outcome is about."),
  log_index: count.describe("The log entry that records the outcome."),
});

export const helloBody = z.strictObject({
  agent_kind: label.nullish().describe("Which agent it is, such as `claude-code`."),
  client_version: label.nullish().describe("The version of its client."),
  core_url: label.nullish().describe("The engine that it asked."),
  verdict: label.nullish().describe("The verdict of its first decision."),
  rule: label.nullish().describe("The rule that gave that verdict."),
  action: reasonText.nullish().describe("The action that it asked about."),
  session_id: label.nullish().describe("The session in which it asked."),
  decided_at: label.nullish().describe("When it was answered. This is kept as it was sent."),
});

export const connectReply = z.object({
  gate: z
    .object({
      id: z.string(),
      name: z.string(),
      environment: z
        .string()
        .nullable()
        .describe("The environment that the gate was registered with, if any."),
    })
    .describe("The gate that the agent now belongs to."),
  core_url: z.string().describe("The engine to ask: the gate's own, or else this portal."),
  portal_url: z.string().describe("This portal's address."),
  hello_url: z.string().describe("Where to report the first decision."),
  introspect_url: z.string().describe("Where an engine can check the credential."),
  expires_at: z
    .string()
    .describe("Until when the spent one-time token still works at `hello_url`."),
  portal_time: z.string().describe("The portal's clock, to compare with the agent's."),
  core_credential: z
    .object({
      token: z.string().describe("The agent's credential, which is shown only here."),
      expires_at: z.string().describe("When the credential stops working."),
      gate_header: z
        .literal("X-Reeflex-Gate")
        .describe("The header in which to send the gate's id."),
    })
    .describe("What the agent sends to the engine."),
  gate_token: z
    .string()
    .optional()
    .describe("The gate's own token, if the one-time token had the purpose `gate`."),
  evidence_signing_key: z
    .string()
    .optional()
    .describe("The gate's signing key, if the one-time token had the purpose `gate`."),
});

export const introspectReply = z.discriminatedUnion("active", [
  z.object({ active: z.literal(false) }),
  z.object({
    active: z.literal(true),
    gate_id: z.string().describe("The gate that the agent belongs to."),
    org_id: z.string().describe("The id of this portal's organisation."),
    environment: z
      .string()
      .nullable()
      .describe("The environment that the gate was registered with, if any."),
    expires_at: z.string().describe("When the credential stops working."),
  }),
]);

export type Verdict = (typeof verdicts)[number];
export type HoldRecord = z.infer<typeof holdRecord>;
export type EvidenceRecord = z.infer<typeof evidenceRecord>;
export type AckRecord = z.infer<typeof ackRecord>;
export type WithdrawalRecord = z.infer<typeof withdrawalRecord>;
export type FeedQuery = z.infer<typeof feedQuery>;
export type FeedRow = z.infer<typeof feedRow>;
export type Hello = z.infer<typeof helloBody>;
export type ConnectReply = z.infer<typeof connectReply>;
export type IntrospectReply = z.infer<typeof introspectReply>;
