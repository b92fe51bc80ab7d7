// The entries as release 1 read them. core/protocol/entries.ts says what their fields mean. The
// order of fields matters, since the report repeats a policy and a rule in it.
import { z } from "zod";
import {
  appliedRule,
  approvalRule,
  claimedDecider,
  judgedAction,
  noPlanCode,
  passkeyProof,
  policy,
  ruleFacts,
  taskStatus,
  usage,
  verdict,
} from "./entry-parts";

const text = z.string();
const optionalText = text.nullable();
const role = z.enum(["admin", "reviewer", "auditor", "developer"]);
const member = z.object({ id: text, email: text });

const envelopeSeal = z.object({ commitment: text, has_command: z.boolean() }).nullable();

const aboutHold = { hold: text, gate: text, hold_id: text };

const reportedAction = {
  verb: text,
  environment: text,
  system: optionalText,
  count: z.int().nullable(),
  agent_id: optionalText,
  rule: text,
};

const reportedResolution = {
  resolution: z.enum(["approved", "rejected", "expired"]).nullable(),
  decided_by: claimedDecider.nullable(),
};

const decision = z.object({
  gate: text,
  decision_id: text,
  envelope_hash: text,
  envelope: envelopeSeal,
  session: optionalText,
  reported: z.object({
    ...reportedAction,
    verdict,
    occurred_ts: text,
    traceparent: optionalText,
    hold: z
      .object({ hold_id: text, parent_decision_id: optionalText, ...reportedResolution })
      .nullable(),
  }),
});

const engineDecision = z.object({
  gate: text,
  agent: optionalText,
  requester: member.nullable(),
  decision_id: text,
  envelope_hash: text,
  envelope: envelopeSeal,
  session: text,
  nonce_hash: optionalText,
  policy: z.int(),
  action: judgedAction,
  verdict,
  rule: text,
  reason: text,
  matched: z.array(text),
  observed: z.object({ verdict, rule: text }).nullable(),
  used: usage.nullable(),
  charged: z.object({ amount: z.number(), currency: text }).nullable(),
  hold_id: optionalText,
  parent_decision_id: optionalText,
});

const pause = z.object({ gate: optionalText, session: optionalText, reason: text });

const authentications = ["password", "sso", "passkey_sign_in", "api_token", "passkey"] as const;

const vote = z.object({
  ...aboutHold,
  digest: text,
  envelope_hash: text,
  decision: z.enum(["approve", "deny"]),
  reason: text,
  person: member.extend({ role, teams: z.array(text) }),
  authentication: z.enum(authentications),
  api_token: optionalText,
  passkey: passkeyProof.nullable(),
  requester_unknown: z.boolean(),
});

const endedHold = z.object({
  ...aboutHold,
  cause: z.enum(["gate", "gate_revoked", "restore", "erasure", "pause"]),
  reason: optionalText,
});
const claimedHold = z.object({
  ...aboutHold,
  decision_id: text,
  reported: z.object(reportedResolution),
});

const endCause = z.enum([
  "requested",
  "member_removed",
  "role_changed",
  "gate_revoked",
  "gate_rotated",
  "replaced",
  "restore",
]);

const entryData = {
  "log.created": z.object({ organisation: text, origin: text, verifier_key: text }),
  "log.restore_acknowledged": z.object({ abandoned_checkpoint: optionalText, reason: text }),
  "log.key_rotated": z.object({ verifier_key: text, previous_key: text, reason: text }),

  "organisation.named": z.object({ name: text }),
  "policy.published": z.object({ version: z.int(), policy, note: optionalText }),
  "task_phrases.set": z.object({ blocked: z.array(text), needs_review: z.array(text) }),
  "agents.paused": pause,
  "agents.resumed": pause,
  "approval_rule.saved": z.object({ rule: approvalRule }),
  "approval_rule.removed": z.object({ id: text, name: text }),
  "channel.saved": z.object({
    channel: text,
    type: z.enum(["smtp", "slack", "webhook", "push"]),
    name: text,
    destination: text,
    catch_all: z.boolean(),
    include_command: z.boolean(),
    daily_checkpoint: z.boolean(),
  }),
  "channel.removed": z.object({ channel: text, name: text }),
  "retention.set": z.object({ days: z.int().nullable() }),
  "envelopes.erased": z.object({
    entries: z.array(z.int()),
    attestations: z.array(text),
    cause: z.enum(["requested", "retention"]),
    reason: optionalText,
  }),

  "attestation.requested": z.object({
    attestation: text,
    from: text,
    to: text,
    time_zone: text,
    include_secrets: z.boolean(),
  }),
  "attestation.exported": z.object({
    attestation: text,
    sha256: text,
    bytes: z.int(),
    report_sha256: text,
    checkpoint: text,
  }),
  "attestation.scheduled": z.object({ time_zone: optionalText }),
  "finding.responded": z.object({ finding: text, response: text }),

  "invitation.created": z.object({ invitation: text, email: text, role, expires_at: text }),
  "invitation.withdrawn": z.object({ invitation: text, email: text, cause: endCause }),
  "member.joined": z.object({
    member,
    role,
    via: z.enum(["settings", "setup_link", "invitation", "sso"]),
    invitation: optionalText,
  }),
  "member.role_changed": z.object({ member, from: role, to: role }),
  "member.teams_changed": z.object({ member, from: z.array(text), to: z.array(text) }),
  "member.sso_linked": z.object({ member, issuer: text, subject: text }),
  "member.password_reset": z.object({ member }),
  "member.password_changed": z.object({ member }),
  "member.removed": z.object({ member, role }),
  "team.created": z.object({ team: text }),
  "team.removed": z.object({ team: text }),
  "sso.configured": z.object({
    issuer: text,
    client_id: text,
    scopes: text,
    groups_claim: text,
    groups: z.array(z.object({ group: text, role: role.nullable(), teams: z.array(text) })),
    required: z.boolean(),
  }),
  "sso.removed": z.object({}),
  "passkey.enrolled": z.object({
    passkey: text,
    member,
    name: text,
    credential: text,
    public_key: text,
    rp_id: text,
    web_origin: text,
  }),
  "passkey.removed": z.object({
    passkey: text,
    member,
    name: text,
    credential: text,
    cause: endCause,
  }),
  "api_token.created": z.object({
    api_token: text,
    member,
    name: text,
    scopes: z.array(z.enum(["read", "export", "deny", "approve", "tasks"])),
    expires_at: text,
  }),
  "api_token.revoked": z.object({ api_token: text, member, name: text, cause: endCause }),

  "gate.registered": z.object({
    gate: text,
    name: text,
    environment: optionalText,
    core_url: optionalText,
    workstation: z.boolean(),
  }),
  "gate.mode_set": z.object({
    gate: text,
    name: text,
    mode: z.enum(["enforce", "observe"]),
    reason: text,
  }),
  "gate.rotated": z.object({ gate: text, name: text }),
  "gate.revoked": z.object({ gate: text, name: text }),
  "registration_token.created": z.object({
    registration_token: text,
    gate: text,
    member,
    purpose: z.enum(["agent", "gate"]),
    expires_at: text,
  }),
  "registration_token.withdrawn": z.object({
    registration_token: text,
    gate: text,
    cause: endCause,
  }),
  "agent.connected": z.object({
    agent: text,
    gate: text,
    member,
    registration_token: text,
    purpose: z.enum(["agent", "gate"]),
  }),
  "agent.revoked": z.object({ agent: text, gate: text, member, cause: endCause }),

  "hold.opened": z.object({
    ...aboutHold,
    decision_id: text,
    envelope_hash: text,
    envelope: envelopeSeal,
    session: optionalText,
    engine: z.object({ policy: z.int(), agent: optionalText }).nullable(),
    task: z.object({ id: text, agent: optionalText }).nullable(),
    expires_at: optionalText,
    requester: member.nullable(),
    matched_on: ruleFacts,
    approval_rules: z.array(appliedRule),
    reported: z.object({ ...reportedAction, reason: optionalText, created_ts: text }),
  }),
  "hold.voted": vote,
  "hold.decided": vote.extend({ approvers: z.array(member) }),
  "hold.commented": z.object({ ...aboutHold, comment: text }),
  "hold.reminded": z.object({
    ...aboutHold,
    first_audience: z.boolean(),
    teams: z.array(text),
    channels: z.array(text),
  }),
  "hold.expired": z.object(aboutHold),
  "hold.withdrawn": endedHold,
  "hold.voided": endedHold,
  "hold.resolved_at_gate": claimedHold,
  "hold.spent": claimedHold.extend({ reported: claimedHold.shape.reported.nullable() }),
  "hold.acknowledged": z.object({
    ...aboutHold,
    reported: z.object({ outcome: z.enum(["applied", "refused"]), reason: optionalText }),
  }),
  "hold.secrets_revealed": z.object(aboutHold),

  "decision.made": engineDecision,
  "decision.received": decision,
  "decision.amended": decision,
  "decision.conflicted": decision,

  "task.screened": z.object({
    task: text,
    gate: optionalText,
    agent: optionalText,
    requester: member.nullable(),
    session: optionalText,
    envelope: envelopeSeal,
    status: taskStatus,
    matched: z.array(z.object({ rule: text, start: z.int(), end: z.int() })),
    review: optionalText,
    planning: z.object({ model: text, until: text }).nullable(),
    no_plan: noPlanCode.nullable(),
  }),
  "task.planned": z.object({
    task: text,
    status: taskStatus,
    envelope: envelopeSeal,
    no_plan: noPlanCode.nullable(),
    http_status: z.int().nullable(),
    scorecard: z.array(
      z.object({
        label: z.enum(["evidence", "review-only", "unsupported"]),
        entries: z.array(z.int()),
      }),
    ),
  }),
};

const actor = z.object({
  type: z.enum(["user", "gate", "agent", "system"]),
  id: text,
  name: text.optional(),
});

const frame = z.object({
  v: z.literal(1),
  index: z.int(),
  prev: text,
  time: text,
  actor,
  type: text,
  data: z.unknown(),
});

export type EnvelopeSeal = z.infer<typeof envelopeSeal>;
type EntryType = keyof typeof entryData;
type EntryData<Type extends EntryType> = z.infer<(typeof entryData)[Type]>;
export type Entry<Types extends EntryType = EntryType> = {
  [Type in Types]: Omit<z.infer<typeof frame>, "type" | "data"> & {
    type: Type;
    data: EntryData<Type>;
  };
}[Types];

export type Authentication = (typeof authentications)[number];

/** Returns null for a type that release 1 did not know, and throws for any other unknown form. */
export function readEntry(line: string): Entry | null {
  const framed = frame.parse(JSON.parse(line));
  if (!Object.hasOwn(entryData, framed.type)) return null;
  return { ...framed, data: entryData[framed.type as EntryType].parse(framed.data) } as Entry;
}

/**
 * The seal of an entry whose envelope belongs in a bundle: that of an action that was held or
 * denied, or would have been, and likewise of a task and its plan.
 */
export function bundledSeal(entry: Entry | null): EnvelopeSeal {
  if (entry?.type === "hold.opened") return entry.data.envelope;
  if (entry?.type === "decision.made") {
    return entry.data.verdict === "allow" && entry.data.observed === null
      ? null
      : entry.data.envelope;
  }
  if (entry?.type === "task.screened" || entry?.type === "task.planned") {
    return entry.data.status === "PLAN_READY" ? null : entry.data.envelope;
  }
  const isDecision =
    entry?.type === "decision.received" ||
    entry?.type === "decision.amended" ||
    entry?.type === "decision.conflicted";
  return isDecision && entry.data.reported.verdict !== "allow" ? entry.data.envelope : null;
}
