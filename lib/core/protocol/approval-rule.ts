// An approval rule as the log records it. Values in `match` are normalised, and an empty list
// matches anything.
import { z } from "zod";
import { environments, verbs } from "./normalise";

const names = z.array(z.string());

export const approvalRule = z.object({
  id: z.string(),
  name: z.string(),
  match: z
    .object({
      gate: names.describe("The ids of gates."),
      environment: z.array(z.enum(environments)).describe("Where the action would run."),
      verb: z.array(z.enum(verbs)).describe("Kinds of action."),
      system: names.describe("Systems that the action acts in."),
      rule: names.describe("The ids of policy rules that held it."),
      min_count: z.int().nullable().describe("The fewest objects that the action must touch."),
    })
    .describe("The holds that it applies to. Each part must match, and an empty list matches any."),
  teams: names.describe("Whose members may decide. With none, every admin and reviewer may."),
  approvals: z.int().describe("How many different people must approve."),
  exclude_requester: z
    .boolean()
    .describe("The member whose agent asked may deny, but not approve."),
  require_passkey: z.boolean().describe("Each approval must be signed with a passkey."),
  allow_api_token: z.boolean().describe("A token with the scope `approve` may approve."),
  forbid_grants: z
    .boolean()
    .optional()
    .describe("No grant may cover what it matches. A rule that lacks this allows grants."),
  allow_chat: z.boolean().optional().describe("A member may approve in Slack. If absent, not."),
  channels: names.describe(
    "The ids of the channels to tell. With none, the catch-all ones are told.",
  ),
  reminders: z
    .array(
      z.object({
        after_seconds: z.int().describe("How long after the hold opened."),
        teams: names.describe("The teams to tell."),
        channels: names.describe("The ids of the channels to tell."),
      }),
    )
    .describe(
      "A reminder that names nobody goes to those who were " +
        "told at first. It never changes who may decide.",
    ),
});

export const appliedRule = approvalRule.omit({ match: true }).extend({
  certain: z.boolean().describe("False if it matched only because a value was unknown."),
});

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
