// The names and shapes that release 1's entries are made of.
import { z } from "zod";

export const NO_GATE = { id: "none", name: "No gate" };
export const RESUBMISSION_RULE = "reeflex.policy/approved_resubmission";

/** Mildest first. */
export const environments = ["dev", "staging", "production"] as const;
const verbs = ["read", "create", "update", "delete", "execute", "transact", "emit"] as const;

const text = z.string();
export const verdict = z.enum(["allow", "deny", "require_approval"]);
export const taskStatus = z.enum(["PLAN_READY", "NEEDS_REVIEW", "BLOCKED"]);
export const noPlanCode = z.enum([
  "blocked",
  "no_model",
  "call_limit",
  "planning",
  "interrupted",
  "erased",
  "bad_key",
  "unreachable",
  "timeout",
  "rate_limited",
  "budget_exceeded",
  "request_failed",
  "too_large",
  "truncated",
  "unreadable",
]);
export const claimedDecider = z.strictObject({
  type: z.enum(["human", "agent"]),
  id: text.refine((id) => [...id].length <= 1024),
});

const names = z.array(text);

export const approvalRule = z.object({
  id: text,
  name: text,
  match: z.object({
    gate: names,
    environment: z.array(z.enum(environments)),
    verb: z.array(z.enum(verbs)),
    system: names,
    rule: names,
    min_count: z.int().nullable(),
  }),
  teams: names,
  approvals: z.int(),
  exclude_requester: z.boolean(),
  require_passkey: z.boolean(),
  allow_api_token: z.boolean(),
  channels: names,
  reminders: z.array(z.object({ after_seconds: z.int(), teams: names, channels: names })),
});

export const appliedRule = approvalRule.omit({ match: true }).extend({ certain: z.boolean() });

export const ruleFacts = z.object({
  environment: z.enum(environments).nullable(),
  verb: z.enum(verbs).nullable(),
  system: text.nullable(),
  rules: names,
  count: z.int().nullable(),
});

export type ApprovalRule = z.infer<typeof approvalRule>;
export type AppliedRule = z.infer<typeof appliedRule>;
export type RuleFacts = z.infer<typeof ruleFacts>;

export const policy = z.object({
  hold_seconds: z.int(),
  budgets: z.object({
    deletions: z.int(),
    sends: z.int(),
    objects: z.int(),
    money: z.record(text, z.number()),
    other_money: z.number(),
  }),
  protected_paths: z.array(text),
  authority_words: z.array(text),
  rules: z.array(
    z.object({
      id: text,
      effect: z.enum(["allow", "hold", "deny"]),
      description: text,
      when: text,
    }),
  ),
});

export const judgedAction = z.object({
  verb: z.enum(verbs),
  environment: z.enum(environments),
  reversibility: z.enum(["reversible", "recoverable", "irreversible"]),
  blast_radius: z.enum(["single", "scoped", "broad", "systemic"]),
  externality: z.enum(["internal", "outbound", "physical"]),
  guessed: z.array(text),
  count: z.int(),
  system: text.nullable(),
  agent_id: text.nullable(),
});

export const usage = z.object({
  deletions: z.number(),
  sends: z.number(),
  objects: z.number(),
  money: z.record(text, z.number()),
});

export type Policy = z.infer<typeof policy>;

const passkeyAssertion = z.object({
  credential: text,
  authenticator_data: text,
  client_data_json: text,
  signature: text,
});

const signedDecision = z.strictObject({
  v: z.literal(1),
  origin: text,
  person: text,
  decision: z.enum(["approve", "deny"]),
  reason: text,
  digests: z.array(text),
  nonce: text,
});

export const passkeyProof = passkeyAssertion.extend({ signed: signedDecision });

export type Environment = (typeof environments)[number];
export type TaskStatus = z.infer<typeof taskStatus>;
