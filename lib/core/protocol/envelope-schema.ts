import { z } from "zod";
import { textAt } from "./envelope";
import type { ExactObject } from "./exact-json";
import { opaqueId } from "./fields";

/**
 * The parts of an Action Envelope that must be right. It may hold anything else, and all of it is
 * kept.
 */
export const envelopeSchema = z.looseObject({
  agent: z
    .looseObject({
      id: z.string().nullish().describe("The agent's own name, such as `agent:example`."),
      session_id: z.string().min(1).describe("One conversation or run of the agent."),
    })
    .describe("Who acts."),
  action: z
    .looseObject({
      verb: z.string().min(1).describe("The kind of action, such as `read` or `delete`."),
      namespace: z.string().nullish().describe("The system that it acts in, such as `shell`."),
    })
    .describe("What it would do. `ability` may name the tool."),
  target: z
    .looseObject({ environment: z.string().min(1).describe("`production`, `staging` or `dev`.") })
    .describe("What it acts on. `ref` may name the thing."),
  magnitude: z
    .looseObject({
      count: z
        .int()
        .min(1)
        .nullish()
        .describe("How many objects it touches. Budgets count 1 if it is left out."),
    })
    .nullish()
    .describe("How large the action is."),
});

/** Null for one too long to go into the log. */
export function sessionOf(envelope: ExactObject): string | null {
  return opaqueId.safeParse(textAt(envelope, "agent", "session_id")).data ?? null;
}
