// The entries about outages: what ran without a decision, and what a gate lets run that way.
import { z } from "zod";
import { failModes } from "./fail-modes";
import { verdicts } from "./gate-records";
import { judgedAction } from "./policy";
import { seal } from "./seal";

const text = z.string();

/** Stands in a list of decisions where a verdict would. No engine gives it. */
export const UNGOVERNED = "ungoverned";

/**
 * A machine's report that it let an action run while it could not reach the portal. It is no
 * decision. The portal vouches for when the report arrived, and for `would`.
 */
export const ungovernedAction = z.object({
  gate: text,
  /** The agent credential that delivered it, and its member. Both are null for a gate's token. */
  agent: text.nullable(),
  requester: z.object({ id: text, email: text }).nullable(),
  record_id: text,
  session: text,
  envelope_hash: text,
  /** Seals the short form that is kept of an allowed action. */
  envelope: seal,
  /** What the policy said of that form on arrival, without budgets, pauses or the session's story. */
  would: z.object({ verdict: z.enum(verdicts), rule: text }),
  reported: judgedAction.extend({
    ran_at: text,
    fail_mode: z.enum(failModes),
    /** Set if it ran under an earlier credential of that machine, which `agent` has replaced. */
    inherited: z.literal(true).optional(),
  }),
});

/** With no mode, each machine's own setting applies again. */
export const failModeSet = z.object({
  gate: text,
  name: text,
  fail_mode: z.enum(failModes).nullable(),
  reason: text,
});
