// An approval rule as the log records it. Values in `match` are normalised, and an empty list
// matches anything.
import { z } from "zod";
import { environments, verbs } from "./normalise";

const names = z.array(z.string());

export const approvalRule = z.object({
  id: z.string(),
  name: z.string(),
  match: z.object({
    gate: names,
    environment: z.array(z.enum(environments)),
    verb: z.array(z.enum(verbs)),
    system: names,
    rule: names,
    min_count: z.int().nullable(),
  }),
  /** With none, every admin and reviewer may decide. */
  teams: names,
  approvals: z.int(),
  exclude_requester: z.boolean(),
  require_passkey: z.boolean(),
  allow_api_token: z.boolean(),
  channels: names,
  /**
   * A reminder that names nobody goes to those who were told at first. It never changes who may
   * decide.
   */
  reminders: z.array(z.object({ after_seconds: z.int(), teams: names, channels: names })),
});

/** `certain` is false if it matched only because a value was unknown. */
export const appliedRule = approvalRule.omit({ match: true }).extend({ certain: z.boolean() });

/** What rules are matched on, normalised and pinned. Null is unknown. */
export const ruleFacts = z.object({
  environment: z.enum(environments).nullable(),
  verb: z.enum(verbs).nullable(),
  /** Set if the description and the command give different verbs. Rules about either apply. */
  other_verb: z.enum(verbs).nullable().optional(),
  /** The verbs of the command's other grave parts. Rules about any of them apply. */
  more_verbs: z.array(z.enum(verbs)).optional(),
  system: z.string().nullable(),
  rules: names,
  count: z.int().nullable(),
});

export type ApprovalRule = z.infer<typeof approvalRule>;
export type AppliedRule = z.infer<typeof appliedRule>;
export type RuleFacts = z.infer<typeof ruleFacts>;
