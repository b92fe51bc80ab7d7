// Pausing agents, observing a gate, and following or stopping one session.
import { z } from "zod";
import { opaqueId, typedText } from "./fields";
import { decisionItem, holdItem } from "./inbox-api";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { pauseItem } from "./log-api";

const text = z.string();
const reason = typedText(limits.reasonCharacters);

/** With no `gate`, it is about all of them. */
export const pauseBody = z.strictObject({ gate: text.nullish(), reason });
export const modeBody = z.strictObject({ mode: z.enum(["enforce", "observe"]), reason });
export const sessionBody = z.strictObject({ session: opaqueId, reason });

export const sessionQuery = z.object({ session: opaqueId });
export const stepsQuery = sessionQuery.extend({
  ...pageQuery,
  order: z.enum(["oldest", "newest"]).default("oldest"),
});

export const sessionView = z.object({
  gate: z.object({ id: text, name: text }),
  session: text,
  agent_id: text.nullable(),
  stopped: pauseItem.nullable(),
  /**
   * Null for a session that the built-in engine has never decided for, and for a developer who
   * shares it with others. `money_share` is 1 at the limit.
   */
  budgets: z
    .object({
      counts: z.array(
        z.object({
          name: z.enum(["deletions", "sends", "objects"]),
          used: z.number(),
          limit: z.number(),
        }),
      ),
      money: z.array(z.object({ currency: text, used: z.number(), limit: z.number() })),
      money_share: z.number(),
    })
    .nullable(),
});

/** A hold stands alone only until its gate has reported the decision. */
export const sessionStep = z.object({
  log_index: z.int(),
  decision: decisionItem.nullable(),
  hold: holdItem.nullable(),
});

export type ModeBody = z.infer<typeof modeBody>;
export type StepsQuery = z.infer<typeof stepsQuery>;
export type SessionView = z.infer<typeof sessionView>;
export type SessionStep = z.infer<typeof sessionStep>;
