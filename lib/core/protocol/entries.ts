/*
 * An entry is one line of canonical JSON (RFC 8785):
 *
 *   {"actor":{…},"data":{…},"index":41,"prev":"<hex>","time":"…Z","type":"hold.decided","v":1}
 *
 * Its hash is SHA-256(0x00 ‖ line), and `prev` is the hash of the entry before. These shapes are
 * kept for ever: a later version may add a type, a field or a value, and never changes or drops
 * one.
 *
 * `time` always rises, and gives the order. After the clock was set back it stays ahead of the
 * clock for a while, and each entry then has the clock's own reading as `clock`.
 *
 * An entry whose actor is a gate records what that gate sent: `reported`, its ids and hashes, and a
 * withdrawal's reason are the gate's word. The portal vouches only for when they arrived.
 */
import { z } from "zod";
import { appliedRule, approvalRule, ruleFacts } from "./approval-rule";
import { loggedHookChange, loggedSurvey } from "./coverage";
import { claimedDecider, claimedResolutions, verdicts } from "./gate-records";
import { endedGrant, givenGrant, grantTerms, grantUse } from "./grant";
import { passkeyProof } from "./passkey-proof";
import { roles, signInMethods, tokenScopes } from "./permissions";
import {
  firsts,
  judgedAction,
  loggedReading,
  loggedTool,
  moneySums,
  policy,
  usage,
} from "./policy";
import { loggedResult } from "./result";
import { seal } from "./seal";
import { noPlanCodes, scoreLabels, taskStatuses } from "./task";
import { failModeSet, ungovernedAction } from "./ungoverned";

export const FIRST_PREV = "0".repeat(64);

const text = z.string();
const optionalText = text.nullable();
const role = z.enum(roles);
const member = z.object({ id: text, email: text });

const envelopeSeal = seal.nullable();

/** `hold` is the portal's id; `hold_id` is the gate's, and is unique within that gate only. */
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
  resolution: z.enum(claimedResolutions).nullable(),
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
    verdict: z.enum(verdicts),
    occurred_ts: text,
    traceparent: optionalText,
    hold: z
      .object({ hold_id: text, parent_decision_id: optionalText, ...reportedResolution })
      .nullable(),
  }),
});

/**
 * The portal vouches for the verdict and the rules. `action` and `session` are its reading of what
 * the caller sent.
 */
const engineDecision = z.object({
  gate: text,
  /** The agent credential that asked, and its member. Both are null for a gate's token. */
  agent: optionalText,
  requester: member.nullable(),
  decision_id: text,
  envelope_hash: text,
  /** Null if it was held, since the hold's opening has it. */
  envelope: envelopeSeal,
  session: text,
  nonce_hash: optionalText,
  policy: z.int(),
  action: judgedAction,
  /** Set if the command is worse than its description. `action` then has the worse of the two. */
  reading: loggedReading.optional(),
  /** Set if the policy says what its tool is. `action` then follows the policy. */
  tool: loggedTool.optional(),
  /** Set if it added to the story that later rules can read. */
  firsts: firsts.optional(),
  verdict: z.enum(verdicts),
  rule: text,
  reason: text,
  matched: z.array(text),
  /** In observe mode: what would have been answered. */
  observed: z.object({ verdict: z.enum(verdicts), rule: text }).nullable(),
  /** What the session had used before this action. Null if no budget applies to it. */
  used: usage.nullable(),
  /** The money that its whole gate had moved before it. Only an action that moves money has it. */
  gate_money: moneySums.optional(),
  /** Null unless it counts towards the budgets. `currency` is "" for none. */
  charged: z.object({ amount: z.number(), currency: text }).nullable(),
  /** The hold that it opened, spent or was refused, or whose denial it repeats. */
  hold_id: optionalText,
  parent_decision_id: optionalText,
  /** Set if a grant allowed it. `matched` then has the rules that would have held it. */
  grant: grantUse.optional(),
  /** Set with `grant`: what the approval rules were matched on, as in a hold's opening. */
  matched_on: ruleFacts.optional(),
});

/** With no gate it is about all of them, and with a session about that one alone. */
const pause = z.object({ gate: optionalText, session: optionalText, reason: text });

/**
 * `passkey` means that a passkey signed this very decision, and `passkey_sign_in` only that one
 * began the session.
 */
export const authentications = [...signInMethods, "api_token", "passkey", "chat"] as const;

/** Slack's ids. */
const chatIdentity = z.object({ workspace: text, user: text });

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
  /** Set if `authentication` is `chat`: whom Slack named as the sender. */
  chat: chatIdentity.optional(),
  /** A rule excludes the requester, but the portal does not know who that is. */
  requester_unknown: z.boolean(),
  /** Set if the approver would also allow the same for a while. */
  grant: grantTerms.optional(),
});

const holdEndCause = z.enum([
  "gate",
  "gate_revoked",
  "restore",
  "erasure",
  "pause",
  "clock",
  "waiter_gone",
  "superseded",
]);
const endedHold = z.object({ ...aboutHold, cause: holdEndCause, reason: optionalText });
const claimedHold = z.object({
  ...aboutHold,
  decision_id: text,
  reported: z.object(reportedResolution),
});

/** Why something handed out stopped working: by request, or because what it rested on went. */
const endCause = z.enum([
  "requested",
  "member_removed",
  "role_changed",
  "gate_revoked",
  "gate_rotated",
  "replaced",
  "restore",
  "clock",
]);

/** Which agent it is, and where, as its machine said when it connected. */
const claimedAgent = z.object({ kind: text, machine: text });

const answeredCode = z.object({
  claimed: z.object({ machine: text, agents: z.array(text) }),
  /** Whether the machine and the person's browser had one address. Null if a proxy hid it. */
  same_address: z.boolean().nullable(),
});

export const entryData = {
  "log.created": z.object({ organisation: text, origin: text, verifier_key: text }),
  /**
   * With no checkpoint, the server knew of no lost entries: it had no note of them, or an admin
   * declared the restore.
   */
  "log.restore_acknowledged": z.object({ abandoned_checkpoint: optionalText, reason: text }),
  /** The clock's reading at the entry before, and at this one. */
  "log.check_failed": z.object({ entry: z.int().nullable(), detail: text }),
  "log.clock_set_back": z.object({ from: text, to: text }),
  "log.key_rotated": z.object({ verifier_key: text, previous_key: text, reason: text }),

  "organisation.named": z.object({ name: text }),
  "policy.published": z.object({ version: z.int(), policy, note: optionalText }),
  "task_phrases.set": z.object({ blocked: z.array(text), needs_review: z.array(text) }),
  "agents.paused": pause,
  "agents.resumed": pause,
  "approval_rule.saved": z.object({ rule: approvalRule }),
  "approval_rule.removed": z.object({ id: text, name: text }),
  /**
   * `destination` is a host or a mail address. It never has a path or a password, which can be
   * secrets.
   */
  "channel.saved": z.object({
    channel: text,
    /** Any name. Nothing that is proved depends on it, so a new type is no new format. */
    type: text,
    name: text,
    destination: text,
    catch_all: z.boolean(),
    include_command: z.boolean(),
    daily_checkpoint: z.boolean(),
  }),
  "channel.removed": z.object({ channel: text, name: text }),
  /** With no days, envelopes are kept until someone erases them. */
  "retention.set": z.object({ days: z.int().nullable() }),
  /**
   * `entries` are those whose envelopes went, and `attestations` the stored exports that had one of
   * them.
   */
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
  /** No zone means that monthly exports were stopped. */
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
  "member.chat_linked": chatIdentity.extend({ member, name: text }),
  "member.chat_unlinked": chatIdentity.extend({ member, name: text, cause: endCause }),
  /** By whoever could run a command on the server. */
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
  /** `credential` and `public_key`, a COSE key, are in base64url. */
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
    scopes: z.array(z.enum(tokenScopes)),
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
  "gate.fail_mode_set": failModeSet,
  "gate.codes_set": z.object({ gate: text, name: text, enabled: z.boolean() }),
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
    claimed: claimedAgent.optional(),
    /** Set if its member confirmed a code, and was never shown the token. */
    by_code: z.literal(true).optional(),
  }),
  "agent.revoked": z.object({
    agent: text,
    gate: text,
    member,
    cause: endCause,
    claimed: claimedAgent.optional(),
  }),
  "agent.surveyed": loggedSurvey,
  "agent.hook_lost": loggedHookChange,
  "agent.hook_restored": loggedHookChange,
  /** The entry before made the one-time token, which only the machine that showed the code has. */
  "connect_code.confirmed": answeredCode.extend({ gate: text, registration_token: text }),
  "connect_code.refused": answeredCode,

  "hold.opened": z.object({
    ...aboutHold,
    decision_id: text,
    envelope_hash: text,
    envelope: envelopeSeal,
    session: optionalText,
    /**
     * Set if the built-in engine opened it. `reported` is then the envelope's words, with the
     * engine's rule, reason and time.
     */
    engine: z.object({ policy: z.int(), agent: optionalText }).nullable(),
    /** Set if its caller can find it again by a key. Both are HMACs, under a secret of the portal. */
    key: z.object({ key_hash: text, call_hash: text }).optional(),
    /** Set if it asks about a task, and not an action. Its approval is never spent. */
    task: z.object({ id: text, agent: optionalText }).nullable(),
    expires_at: optionalText,
    /** Known only from a credential, never from the agent's claim. */
    requester: member.nullable(),
    /** Set if the command is worse than its description. */
    reading: loggedReading.optional(),
    /** Set if the client sent only a part of these, so that no reviewer can see them whole. */
    not_shown: z.array(z.enum(["command", "argument", "files"])).optional(),
    /** Set if it is another route to the target of this hold, which a person denied. */
    route_to: text.optional(),
    matched_on: ruleFacts,
    approval_rules: z.array(appliedRule),
    reported: z.object({ ...reportedAction, reason: optionalText, created_ts: text }),
  }),
  /** An approval that does not complete the quorum. */
  "hold.voted": vote,
  /** `approvers` are those whose approvals were counted, this one included. */
  "hold.decided": vote.extend({ approvers: z.array(member) }),
  /** Its actor calls the hold needless, or takes that back. It decides nothing. */
  "hold.marked": z.object({ ...aboutHold, needless: z.boolean() }),
  "hold.commented": z.object({ ...aboutHold, comment: text }),
  /** With `first_audience` it also goes to those who were told when the hold opened. */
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
  /** With nothing `reported`, the built-in engine spent it. */
  "hold.spent": claimedHold.extend({ reported: claimedHold.shape.reported.nullable() }),
  "hold.acknowledged": z.object({
    ...aboutHold,
    reported: z.object({ outcome: z.enum(["applied", "refused"]), reason: optionalText }),
  }),
  "hold.secrets_revealed": z.object(aboutHold),
  /**
   * Follows a denial. For that session and member, the engine refuses the same action, and holds
   * another route to its targets. `marks` are HMACs, under a secret of the portal.
   */
  "hold.denial_remembered": z.object({
    ...aboutHold,
    session: text,
    requester: optionalText,
    denied_by: text,
    reason: text,
    until: text,
    marks: z.object({ action: text, targets: z.array(text) }),
  }),
  "hold.denial_lifted": z.object(aboutHold),

  /** It follows its hold's approval at once. Running out of time or uses has no entry. */
  "grant.given": givenGrant,
  "grant.ended": endedGrant,

  "decision.made": engineDecision,
  "decision.received": decision,
  "decision.amended": decision,
  "decision.conflicted": decision,
  "action.ungoverned": ungovernedAction,

  "action.reported": loggedResult,

  "task.screened": z.object({
    task: text,
    /** Null if a person submitted it. */
    gate: optionalText,
    agent: optionalText,
    requester: member.nullable(),
    session: optionalText,
    /** Seals the task's words. Null if it has a `review`, since that hold's opening has them. */
    envelope: envelopeSeal,
    status: z.enum(taskStatuses),
    /** The rules that set the status, and where their words stand in the task, in UTF-16 units. */
    matched: z.array(z.object({ rule: text, start: z.int(), end: z.int() })),
    /** The hold that the entry before opened. */
    review: optionalText,
    /**
     * Set if the task then went to a model, which had `until` to answer. If not, `no_plan` says
     * why.
     */
    planning: z.object({ model: text, until: text }).nullable(),
    no_plan: z.enum(noPlanCodes).nullable(),
  }),
  "task.planned": z.object({
    task: text,
    status: z.enum(taskStatuses),
    /** Seals the plan. If there is none, `no_plan` says why. */
    envelope: envelopeSeal,
    no_plan: z.enum(noPlanCodes).nullable(),
    http_status: z.int().nullable(),
    /**
     * One for each of the model's observations. `entries` are decisions that allowed what it names.
     */
    scorecard: z.array(z.object({ label: z.enum(scoreLabels), entries: z.array(z.int()) })),
  }),
};

/** `name` is a person's email or a gate's name at the time, so that one entry reads by itself. */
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
  clock: text.optional(),
  actor,
  type: text,
  data: z.unknown(),
});

export type Actor = z.infer<typeof actor>;
export type EndCause = z.infer<typeof endCause>;
export type EnvelopeSeal = z.infer<typeof envelopeSeal>;
export type EntryType = keyof typeof entryData;
export type EntryData<Type extends EntryType> = z.infer<(typeof entryData)[Type]>;
export type Entry<Types extends EntryType = EntryType> = {
  [Type in Types]: Omit<z.infer<typeof frame>, "type" | "data"> & {
    type: Type;
    data: EntryData<Type>;
  };
}[Types];

export type Authentication = (typeof authentications)[number];

export const PORTAL: Actor = { type: "system", id: "portal" };
export const ENGINE: Actor = { type: "system", id: "engine", name: "The engine" };
export const TASK_GATE: Actor = { type: "system", id: "task_gate", name: "The task gate" };
/** Changes that follow from what the identity provider said at a sign-in. */
export const SINGLE_SIGN_ON: Actor = { type: "system", id: "sso", name: "Single sign-on" };

/** Null for a line that is no entry of a known type. */
export function parseEntry(line: string): Entry | null {
  try {
    return readEntryValue(JSON.parse(line)).entry;
  } catch {
    return null;
  }
}

/**
 * Throws if `value` is no entry. One of a type that a later version added has a frame, and a null
 * `entry`.
 */
export function readEntryValue(value: unknown): {
  frame: z.infer<typeof frame>;
  entry: Entry | null;
} {
  const framed = frame.parse(value, { reportInput: true });
  const schema = Object.hasOwn(entryData, framed.type) ? entryData[framed.type as EntryType] : null;
  return {
    frame: framed,
    entry:
      schema && ({ ...framed, data: schema.parse(framed.data, { reportInput: true }) } as Entry),
  };
}

/** When an entry was written, by the portal's clock. Deadlines are judged by this. */
export function clockOf({ time, clock }: { time: string; clock?: string }): string {
  return clock ?? time;
}

export function userActor(member: { id: string; email: string }): Actor {
  return { type: "user", id: member.id, name: member.email };
}

export function gateActor(gate: { id: string; name: string }): Actor {
  return { type: "gate", id: gate.id, name: gate.name };
}

/** Only these two facts about a member enter the log, whatever else the row holds. */
export function memberRef({ id, email }: { id: string; email: string }): {
  id: string;
  email: string;
} {
  return { id, email };
}
