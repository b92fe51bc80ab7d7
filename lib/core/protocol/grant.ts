// A grant as the log records it.
import { z } from "zod";
import { appliedRule } from "./approval-rule";
import { verbs } from "./normalise";
import { roles } from "./permissions";
import { judgedAction } from "./policy";

const text = z.string();

/** Narrowest first. */
export const reaches = ["command", "target", "tool"] as const;

export const grantEndCauses = [
  "revoked",
  "denial",
  "pause",
  "restore",
  "clock",
  "credential",
  "gate",
  "erasure",
  "giver",
  "rule",
] as const;

export const grantMoney = z.object({
  amount: z.number().describe("The most that all its uses together may move."),
  each: z.number().describe("The most that one use may move."),
  currency: text.describe("The one currency that it may move, or an empty string for none."),
});

/** What one approver gave. `money` is null if it may move none. */
export const grantTerms = z.object({
  reach: z.enum(reaches).describe("How far it reaches."),
  scope_hash: text.describe("A salted hash of its scope."),
  minutes: z.int().describe("How long it lasts."),
  uses: z.int().describe("How many calls it covers at most."),
  money: grantMoney.nullable().describe("The money that it may move. Null for none."),
});

/** An approver as they stood when the grant arose, and the means by which they approved. */
const giver = z.object({
  id: text,
  email: text,
  role: z.enum(roles),
  teams: z.array(text),
  api_token: text.nullable(),
  /** The credential id of the passkey that signed. */
  passkey: text.nullable(),
});

export const givenGrant = grantTerms.omit({ minutes: true }).extend({
  grant: text,
  hold: text,
  /** The entry that opened the hold. The salt of its envelope is the scope's. */
  opened: z.int(),
  gate: text,
  /** The agent credential, and its member's id. Both are null for a gate's token. */
  agent: text.nullable(),
  requester: text.nullable(),
  session: text,
  expires_at: text,
  /** The worst price that it covers, and the verbs of all the held action's parts and readings. */
  action: judgedAction,
  verbs: z.array(z.enum(verbs)),
  /** The holding rules that it lifts, as this version of the policy has them. */
  rules: z.array(text),
  policy: z.int(),
  /** The session's budgets that the held action had passed. It lifts no other. */
  budgets: z.array(text),
  approval_rules: z.array(appliedRule),
  givers: z.array(giver),
});

export const endedGrant = z.object({
  grant: text,
  gate: text,
  cause: z.enum(grantEndCauses),
  reason: text.nullable(),
});

export const grantUse = z.object({
  id: text,
  /** Worked out from this call. */
  scope_hash: text,
  /** Counts from 1. */
  use: z.int(),
  /** The money of all its uses, this one included. Left out while that is none. */
  moved: z.number().optional(),
});

export type Reach = (typeof reaches)[number];
export type GrantEndCause = (typeof grantEndCauses)[number];
export type GrantMoney = z.infer<typeof grantMoney>;
export type GrantTerms = z.infer<typeof grantTerms>;
export type GivenGrant = z.infer<typeof givenGrant>;
export type Giver = z.infer<typeof giver>;
export type GrantUse = z.infer<typeof grantUse>;
