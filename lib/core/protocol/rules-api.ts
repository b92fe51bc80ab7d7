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
const audience = { teams: values(teamName).default([]), channels: values(opaqueId).default([]) };

export const ruleBody = z
  .strictObject({
    name: typedText(limits.nameCharacters).trim(),
    match: z
      .strictObject({
        gate: values(opaqueId).default([]),
        environment: values(environment).default([]),
        verb: values(verb).default([]),
        system: values(normalised).default([]),
        rule: values(normalised).default([]),
        min_count: z.int().min(1).nullable().default(null),
      })
      .prefault({}),
    ...audience,
    approvals: z.int().min(1).max(20).default(1),
    exclude_requester: z.boolean().default(false),
    require_passkey: z.boolean().default(false),
    allow_api_token: z.boolean().default(false),
    reminders: z
      .array(z.strictObject({ after_seconds: z.int().min(1).max(WEEK_SECONDS), ...audience }))
      .max(10)
      .default([]),
  })
  .refine((rule) => !(rule.require_passkey && rule.allow_api_token), {
    path: ["allow_api_token"],
    error: "cannot be true when a passkey is required",
  });

export const ruleChangeBody = ruleBody.safeExtend(basedOnField);

export const ruleItem = approvalRule.extend({ warning: z.string().nullable() });

export type RuleBody = z.infer<typeof ruleBody>;
export type RuleItem = z.infer<typeof ruleItem>;
