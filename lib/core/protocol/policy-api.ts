import { z } from "zod";
import { envelopeSchema } from "./envelope-schema";
import { numeral, reasonText } from "./fields";
import { verdicts } from "./gate-records";
import { effects } from "./base-pack";
import { judgedAction, policy } from "./policy";
import { policyFile } from "./policy-file";

const text = z.string();
const optionalText = text.nullable();
const verdict = z.enum(verdicts);

/**
 * `based_on` is the version that the draft began from. With it, a version published meanwhile is
 * not overwritten.
 */
export const publishBody = z.strictObject({
  policy: policyFile,
  based_on: z.int().nullish(),
  note: reasonText.nullish(),
});
export const versionQuery = z.object({ version: numeral(1).optional() });

/** The built-in policy has no entry until it first decides something. */
export const policyVersion = z.object({
  version: z.int(),
  entry: z.int().nullable(),
  time: optionalText,
  by: optionalText,
  note: optionalText,
});

export const policyView = policyVersion.extend({
  policy,
  /**
   * Among the engine's latest `decisions`, the first of which was at `since`: how often each rule
   * matched, and how often it decided.
   */
  fired: z.object({
    decisions: z.int(),
    since: optionalText,
    rules: z.array(z.object({ rule: text, matched: z.int(), decided: z.int() })),
  }),
});

/**
 * With no `policy`, the published one is used. With a `gate`, so are its registration, its mode,
 * any pause and the session's budgets.
 */
export const trialBody = z.strictObject({
  envelope: envelopeSchema,
  gate: text.nullish(),
  policy: policyFile.nullish(),
});

export const trial = z.object({
  verdict,
  rule: text,
  reason: text,
  /** What the gate's observe mode set aside. */
  observed: z.object({ verdict, rule: text }).nullable(),
  action: judgedAction,
  matched: z.array(
    z.object({ rule: text, effect: z.enum(effects), reason: text, error: optionalText }),
  ),
});

export const replayBody = z.strictObject({ policy: policyFile });

const outcome = z.object({ verdict, rule: text });

export const replay = z.object({
  replayed: z.int(),
  since: optionalText,
  /** Decisions that could not be replayed, because their commands were erased. */
  erased: z.int(),
  /**
   * Allowed actions that lack some arguments, where a changed rule reads arguments. For these the
   * replay may be wrong either way.
   */
  partial: z.int(),
  looser: z.int(),
  stricter: z.int(),
  /** The verdict is the same, and another rule gives it. */
  other_rule: z.int(),
  /** The latest of each of those three, in that order. */
  changes: z.array(
    z.object({
      entry: z.int(),
      time: text,
      sentence: text,
      summary: optionalText,
      from: outcome,
      to: outcome,
      error: optionalText,
      partial: z.boolean(),
    }),
  ),
});

export type PublishBody = z.infer<typeof publishBody>;
export type PolicyVersion = z.infer<typeof policyVersion>;
export type PolicyView = z.infer<typeof policyView>;
export type TrialBody = z.infer<typeof trialBody>;
export type Trial = z.infer<typeof trial>;
export type Replay = z.infer<typeof replay>;
