import { z } from "zod";
import { approvalRule } from "./approval-rule";
import { basedOnField } from "./based-on";
import { label, opaqueId, teamName, typedText } from "./fields";
import { limits } from "./limits";
import { environments, normaliseToken, knownEnvironment, knownVerb, verbs } from "./normalise";

const WEEK_SECONDS = 7 * 24 * 3600;

/** One value or a list of them, with repeats dropped. */
function values<Value>(value: z.ZodType<Value, string>): z.ZodType<Value[], unknown> {
  const list = z.array(value).max(limits.ruleValues);
  return z
    .preprocess((given) => (typeof given === "string" ? [given] : (given ?? [])), list)
    .transform((all) => [...new Set(all)]);
}

const normalised = label
  .transform(normaliseToken)
  .pipe(z.string().min(1, { error: "must not be blank" }));
const environment = label
  .transform(knownEnvironment)
  .pipe(z.enum(environments, { error: `must be one of ${environments.join(", ")}` }));
const verb = label
  .transform(knownVerb)
  .pipe(z.enum(verbs, { error: `must be one of ${verbs.join(", ")}` }));
const audience = {
  teams: values(teamName)
    .default([])
    .describe(
      "Teams, by name. In a rule they decide, and with none every " +
        "admin and reviewer may. In a reminder they are only told.",
    ),
  channels: values(opaqueId)
    .default([])
    .describe("The ids of the channels to tell. A rule with none tells the catch-all ones."),
};

export const ruleBody = z
  .strictObject({
    name: typedText(limits.nameCharacters).trim(),
    match: z
      .strictObject({
        gate: values(opaqueId).default([]).describe("The ids of gates."),
        environment: values(environment).default([]).describe("Where the action would run."),
        verb: values(verb).default([]).describe("Kinds of action."),
        system: values(normalised).default([]).describe("Systems that the action acts in."),
        rule: values(normalised)
          .default([])
          .describe("The ids of policy rules that held it, with or without their pack."),
        min_count: z
          .int()
          .min(1)
          .nullable()
          .default(null)
          .describe("The fewest objects that the action must touch."),
      })
      .prefault({})
      .describe(
        "The holds that it applies to. Each part must match, and one that is " +
          "left out matches any. A list may be given as its one value.",
      ),
    ...audience,
    approvals: z
      .int()
      .min(1)
      .max(20)
      .default(1)
      .describe("How many different people must approve."),
    exclude_requester: z
      .boolean()
      .default(false)
      .describe("The member whose agent asked may deny, but not approve."),
    require_passkey: z
      .boolean()
      .default(false)
      .describe("Each approval must be signed with a passkey."),
    allow_api_token: z
      .boolean()
      .default(false)
      .describe("A token with the scope `approve` may approve. Not with `require_passkey`."),
    forbid_grants: z
      .boolean()
      .default(false)
      .describe("Each action that it matches needs its own approval, and no grant covers one."),
    allow_chat: z
      .boolean()
      .default(false)
      .describe("A member may approve in Slack. Not with `require_passkey`."),
    reminders: z
      .array(
        z.strictObject({
          after_seconds: z
            .int()
            .min(1)
            .max(WEEK_SECONDS)
            .describe("How long after the hold opened."),
          ...audience,
        }),
      )
      .max(10)
      .default([])
      .describe("A reminder that names nobody goes to those who were told at first."),
  })
  .refine((rule) => !(rule.require_passkey && rule.allow_api_token), {
    path: ["allow_api_token"],
    error: "cannot be true when a passkey is required",
  })
  .refine((rule) => !(rule.require_passkey && rule.allow_chat), {
    path: ["allow_chat"],
    error: "cannot be true when a passkey is required",
  });

export const ruleChangeBody = ruleBody.safeExtend(basedOnField);

export const ruleItem = approvalRule.extend({
  forbid_grants: z.boolean().describe("No grant may cover what it matches."),
  warning: z
    .string()
    .nullable()
    .describe(
      "Set if too few members could approve under this rule, or `match.rule` has an id that " +
        "neither the policy nor a recent hold has.",
    ),
});

export type RuleBody = z.infer<typeof ruleBody>;
export type RuleItem = z.infer<typeof ruleItem>;
