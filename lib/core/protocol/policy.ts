// The engine's policy, and what it reads from an envelope, as the log records them.
import { z } from "zod";
import { axisValues, effects } from "./base-pack";
import { environments, verbs } from "./normalise";

/** By currency, with "" for none. */
export const moneySums = z.record(z.string(), z.number());

export const policy = z.object({
  hold_seconds: z.int(),
  /**
   * For each gate and session, over the last hour. `money` has a limit for each currency, and
   * `other_money` is that of any other, or none.
   */
  budgets: z.object({
    deletions: z.int(),
    sends: z.int(),
    objects: z.int(),
    money: moneySums,
    other_money: z.number(),
    /** A whole gate's limit, as a multiple of a session's money. Release 1's policies lack it. */
    gate_money_multiple: z.number().optional(),
  }),
  protected_paths: z.array(z.string()),
  authority_words: z.array(z.string()),
  rules: z.array(
    z.object({
      id: z.string(),
      effect: z.enum(effects),
      description: z.string(),
      when: z.string(),
    }),
  ),
});

/**
 * Folded and pinned. A value that was missing or unknown is the worst one, and its name is in
 * `guessed`.
 */
export const judgedAction = z.object({
  verb: z.enum(verbs),
  environment: z.enum(environments),
  reversibility: z.enum(axisValues.reversibility),
  blast_radius: z.enum(axisValues.blast_radius),
  externality: z.enum(axisValues.externality),
  guessed: z.array(z.string()),
  count: z.int(),
  system: z.string().nullable(),
  agent_id: z.string().nullable(),
});

const understated = z.enum(["verb", "risk", "externality", "target", "confined", "hold"]);

/** The portal's own price of a command, and the parts in which its description was milder. */
export const loggedReading = judgedAction
  .pick({ verb: true, reversibility: true, blast_radius: true, externality: true })
  .extend({ why: z.string(), understated: z.array(understated) });

/** `money` is by currency, with "" for none. */
export const usage = z.object({
  deletions: z.number(),
  sends: z.number(),
  objects: z.number(),
  money: z.record(z.string(), z.number()),
});

export type Policy = z.infer<typeof policy>;
export type Budgets = Policy["budgets"];
export type MoneySums = z.infer<typeof moneySums>;
export type CustomRule = Policy["rules"][number];
export type Effect = CustomRule["effect"];
export type JudgedAction = z.infer<typeof judgedAction>;
export type LoggedReading = z.infer<typeof loggedReading>;
export type Understated = z.infer<typeof understated>;
export type Usage = z.infer<typeof usage>;
