import { z } from "zod";
import { envelopeSchema } from "./envelope-schema";
import { numeral, reasonText } from "./fields";
import { verdicts } from "./gate-records";
import { effects } from "./base-pack";
import { judgedAction, policy } from "./policy";
import { policyFile } from "./policy-file";

const text = z.string();
const optionalText = text.nullable();
const verdict = z.enum(verdicts).describe("What the engine answers.");

export const publishBody = z.strictObject({
  policy: policyFile.describe("The whole policy, as its file has it."),
  based_on: z
    .int()
    .nullish()
    .describe(
      "The version that the draft began from. With it, a " +
        "version published meanwhile is not overwritten.",
    ),
  note: reasonText.nullish().describe("What changed, for the list of versions."),
});
export const versionQuery = z.object({
  version: numeral(1).optional().describe("The published one if left out."),
});

export const policyVersion = z.object({
  version: z.int().describe("The version's number, counted from 1."),
  entry: z
    .int()
    .nullable()
    .describe(
      "The log entry that records it. The built-in policy " +
        "has none until it first decides something.",
    ),
  time: optionalText.describe("When it was recorded."),
  by: optionalText.describe("Who published it. Null for the built-in policy."),
  note: optionalText.describe("What they said had changed."),
});

export const policyView = policyVersion.extend({
  policy: policy.describe("The policy in force."),
  fired: z
    .object({
      decisions: z.int().describe("How many decisions were counted."),
      since: optionalText.describe("When the first of them was made."),
      rules: z
        .array(
          z.object({
            rule: text.describe("The rule's id."),
            matched: z.int().describe("How often it matched."),
            decided: z.int().describe("How often it gave the verdict."),
          }),
        )
        .describe("The counts for each rule."),
    })
    .describe(
      "How often each rule fired in the engine's latest decisions: at most 10,000, from within " +
        "200,000 entries of the log.",
    ),
});

export const trialBody = z.strictObject({
  envelope: envelopeSchema.describe("The action to try."),
  gate: text
    .nullish()
    .describe(
      "The id of a gate, to apply its registration, its " +
        "mode, any pause, and the session's budgets and story.",
    ),
  policy: policyFile.nullish().describe("A draft to try. With none, the published policy is used."),
});

export const trial = z.object({
  verdict,
  rule: text.describe("The id of the rule that decides."),
  reason: text.describe("Why, in words."),
  observed: z
    .object({ verdict, rule: text.describe("The rule that would have decided.") })
    .nullable()
    .describe("What the gate's observe mode set aside."),
  action: judgedAction.describe("The action as the engine read it."),
  matched: z
    .array(
      z.object({
        rule: text.describe("The rule's id."),
        effect: z.enum(effects).describe("What it asks for."),
        reason: text.describe("Why it matched, in words."),
        error: optionalText.describe("Why its condition failed, if it did."),
      }),
    )
    .describe("The rules that matched."),
});

export const replayBody = z.strictObject({
  policy: policyFile.describe("The draft, as its file has it."),
});

const outcome = z.object({ verdict, rule: text.describe("The id of the rule that decides.") });

export const replay = z.object({
  replayed: z.int().describe("How many decisions were replayed."),
  since: optionalText.describe("When the first of them was made."),
  erased: z
    .int()
    .describe("Decisions that could not be replayed, because their commands were erased."),
  partial: z
    .int()
    .describe(
      "Allowed actions that lack some arguments, where a changed rule or tool " +
        "reads arguments. For these the replay may be wrong either way.",
    ),
  looser: z.int().describe("Decisions that the draft makes milder."),
  stricter: z.int().describe("Decisions that the draft makes stricter."),
  other_rule: z.int().describe("Decisions whose verdict stays, but comes from another rule."),
  changes: z
    .array(
      z.object({
        entry: z.int().describe("The log entry of the decision."),
        time: text.describe("When it was made."),
        sentence: text.describe("The action in plain words."),
        summary: optionalText.describe("The start of its command or target, masked."),
        from: outcome.describe("The outcome without the draft."),
        to: outcome.describe("The outcome under the draft."),
        error: optionalText.describe("Why a rule of the draft failed on it, if one did."),
        partial: z.boolean().describe("Whether it is one of `partial`."),
      }),
    )
    .describe("The latest of `looser`, `stricter` and `other_rule`, in that order."),
});

export type PublishBody = z.infer<typeof publishBody>;
export type PolicyVersion = z.infer<typeof policyVersion>;
export type PolicyView = z.infer<typeof policyView>;
export type TrialBody = z.infer<typeof trialBody>;
export type Trial = z.infer<typeof trial>;
export type Replay = z.infer<typeof replay>;
