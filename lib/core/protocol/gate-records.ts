// What gates and agents send, and what they get back.
import { z } from "zod";
import { envelopeSchema } from "./envelope-schema";
import { label, opaqueId, reasonText, sha256Hex, textUpTo, timeText, waitSeconds } from "./fields";
import { limits } from "./limits";
import { verbs } from "./normalise";

const count = z.int().min(0);
const agentId = textUpTo(limits.idCharacters).nullish();
const signatureAlgorithm = z.literal("hmac-sha256").nullish();

export const verdicts = ["allow", "deny", "require_approval"] as const;
export const claimedResolutions = ["approved", "rejected", "expired"] as const;

export const claimedDecider = z.strictObject({ type: z.enum(["human", "agent"]), id: label });

export const holdRecord = z.strictObject({
  hold_id: opaqueId,
  decision_id: opaqueId,
  verb: label.min(1),
  target_environment: label.min(1),
  rule: label.min(1),
  envelope_hash: sha256Hex,
  created_ts: timeText,
  target_system: label.nullish(),
  magnitude_count: count.nullish(),
  agent_id: agentId,
  reason: reasonText.nullish(),
  expires_ts: timeText.nullish(),
  sig_alg: signatureAlgorithm,
  envelope: envelopeSchema.nullish(),
});

export const evidenceRecord = z.strictObject({
  decision_id: opaqueId,
  verdict: z.enum(verdicts),
  rule: label.min(1),
  envelope_hash: sha256Hex,
  occurred_ts: timeText,
  action: z.strictObject({
    verb: z.enum(verbs),
    target_environment: label.min(1),
    target_system: label.nullish(),
  }),
  magnitude: z.strictObject({ count: count.nullish() }).nullish(),
  agent_id: agentId,
  traceparent: label.nullish(),
  sig_alg: signatureAlgorithm,
  hold: z
    .strictObject({
      hold_id: opaqueId,
      parent_decision_id: opaqueId.nullish(),
      resolution: z.enum(claimedResolutions).nullish(),
      decided_by: claimedDecider.nullish(),
    })
    .nullish(),
  envelope: envelopeSchema.nullish(),
});

/** No public source shows this body, so unknown keys are tolerated. */
export const ackRecord = z.object({
  hold_id: opaqueId,
  outcome: z.enum(["applied", "refused"]),
  core_reason: reasonText.nullish(),
});

export const withdrawalRecord = z.strictObject({ hold_id: opaqueId, reason: reasonText.nullish() });

export const batchReply = z.object({
  accepted: count,
  stored: count,
  duplicates: count,
  total: count,
});

export const feedQuery = z.object({
  // An unescaped `+` in a query string arrives as a space.
  since: z
    .string()
    .transform((text) => text.replace(/ (\d\d:\d\d)$/, "+$1"))
    .pipe(timeText)
    .optional(),
  hold_id: z.array(opaqueId).optional(),
  wait: waitSeconds,
});

export const feedRow = z.object({
  hold_id: z.string(),
  decision: z.enum(["approve", "deny", "expired"]),
  decided_by: z.object({ type: z.literal("human"), id: z.string() }).nullable(),
  reason: z.string(),
  resolved_ts: z.string(),
  envelope_hash: z.string(),
  log_index: count,
});

export const helloBody = z.strictObject({
  agent_kind: label.nullish(),
  client_version: label.nullish(),
  core_url: label.nullish(),
  verdict: label.nullish(),
  rule: label.nullish(),
  action: reasonText.nullish(),
  session_id: label.nullish(),
  decided_at: label.nullish(),
});

export const connectReply = z.object({
  gate: z.object({ id: z.string(), name: z.string(), environment: z.string().nullable() }),
  core_url: z.string(),
  portal_url: z.string(),
  hello_url: z.string(),
  introspect_url: z.string(),
  expires_at: z.string(),
  portal_time: z.string(),
  core_credential: z.object({
    token: z.string(),
    expires_at: z.string(),
    gate_header: z.literal("X-Reeflex-Gate"),
  }),
  gate_token: z.string().optional(),
  evidence_signing_key: z.string().optional(),
});

export const introspectReply = z.discriminatedUnion("active", [
  z.object({ active: z.literal(false) }),
  z.object({
    active: z.literal(true),
    gate_id: z.string(),
    org_id: z.string(),
    environment: z.string().nullable(),
    expires_at: z.string(),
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
