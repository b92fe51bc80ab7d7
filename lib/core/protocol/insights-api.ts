import { z } from "zod";
import { timeZone } from "./attestations-api";
import { opaqueId } from "./fields";
import { insightLimits as limits } from "./insight-limits";

const text = z.string();
const count = z.int();
const day = z.iso.date({ error: "must be a day, such as 2026-12-25" });

export const insightsQuery = z.object({
  first: day
    .optional()
    .describe(`The first day. If left out, the period has ${limits.usualDays} days.`),
  last: day
    .optional()
    .describe(`The last day, today if left out. A period has at most ${limits.days} days.`),
  time_zone: timeZone.default("UTC").describe("The zone whose days are meant."),
  gate: opaqueId.optional().describe("Only this gate's id."),
});

export const needlessBody = z.strictObject({
  needless: z.boolean().describe("True marks the hold, and false takes your own mark back."),
});

const gate = z.object({
  id: text.describe("The gate's id."),
  name: text.describe("Its name, as people are shown it."),
});

function perHundred(what: string): z.ZodNullable<z.ZodNumber> {
  return z
    .number()
    .nullable()
    .describe(`${what} for each hundred actions. Null under ${limits.fewestActions} actions.`);
}

const outcomes = {
  holds: count.describe("Holds that opened. A task's hold is not counted."),
  approved: count.describe("Those that were approved in the portal."),
  denied: count.describe("Those that were denied in the portal."),
  unanswered: count.describe("Those that expired with no vote."),
  short_of_quorum: count.describe("Those that expired with too few approvals."),
  withdrawn: count.describe("Those that were withdrawn."),
  resolved_at_gate: count.describe("Those that their gate says were resolved there."),
  pending: count.describe("Those that still wait."),
  needless: count.describe("Those that at least one reviewer has marked as needless."),
};

const figures = z.object({
  ...outcomes,
  actions: count.describe(
    "Actions that were held, allowed or denied. Using an approval is no second action, and the " +
      "test decisions of `connect` do not count.",
  ),
  granted: count.describe("The actions that a grant allowed, which no person saw."),
  rated_actions: count.describe(
    "The actions behind the rate: none in observe mode, and none of `unrated_gates`.",
  ),
  rated_holds: count.describe("The holds among those."),
  holds_per_hundred: perHundred("Holds"),
  median_seconds: z
    .number()
    .nullable()
    .describe(
      "From opening to the deciding vote, over approved and denied holds, by nearest rank. " +
        `Null under ${limits.fewestForMedian} of them.`,
    ),
  p90_seconds: z
    .number()
    .nullable()
    .describe(`The 90th percentile of the same. Null under ${limits.fewestForP90}.`),
});

const suggestion = z.object({
  rule: z
    .object({
      id: text.describe("An id for it, which the policy may already have."),
      effect: z.literal("allow").describe("What it does to an action that matches."),
      description: text.describe("What it is for."),
      when: text.describe("Its condition, in CEL."),
    })
    .nullable()
    .describe("A rule that would allow these actions. Null if none can."),
  notes: z.array(text).describe("What it cannot lift, and where it reaches beyond the row."),
});

const asker = z.object({
  name: text.describe("The rule's id, the tool's ability, or whose agent it is."),
  words: text.nullable().describe("What a rule means, or an agent's gate."),
  ...outcomes,
  suggestion: suggestion.describe("A draft for an admin to judge. Nothing publishes it."),
});

const pace = {
  approvals: count.describe("Approvals by people. Those given together count once."),
  after_opening: count.describe(
    `Those within ${limits.hastySeconds} seconds of the opening of a hold that they approved.`,
  ),
  after_previous: count.describe(
    `Of the others, those within ${limits.hastySeconds} seconds of the same person's last ` +
      "decision. They may have read the hold earlier.",
  ),
};
const paceRow = z.object({ name: text.describe("The rule's id, or the person's email."), ...pace });

const wouldHave = {
  holds: count.describe("Actions that the policy would have held."),
  denials: count.describe("Actions that it would have denied."),
  interrupted: count.describe("Sessions with at least one of either."),
};

const trial = z.object({
  gate: gate.describe("The gate that observed."),
  is_observing: z.boolean().describe("Whether it still does."),
  seconds: z.number().describe("How long it observed within the period."),
  actions: count.describe("Its engine's actions in that time."),
  sessions: count.describe("Their sessions."),
  ...wouldHave,
  holds_per_day: z.number().nullable().describe("For each 24 hours. Null before the first 24."),
  denials_per_day: z.number().nullable().describe("The same for denials."),
  holds_per_hundred: perHundred("Holds"),
  denials_per_hundred: perHundred("Denials"),
  rules: z
    .array(
      z.object({
        name: text.describe("The rule's id."),
        words: text.nullable().describe("What it means."),
        ...wouldHave,
      }),
    )
    .describe("By the rule that would have decided, most first."),
});

function ranked(what: string): z.ZodArray<typeof asker> {
  return z.array(asker).describe(`The ${limits.rows} ${what} with the most holds.`);
}

export const insights = z.object({
  first: text.describe("The period's first day."),
  last: text.describe("Its last day."),
  time_zone: text.describe("The zone of those days."),
  as_of: text.describe("When the figures were read."),
  total: figures.describe("The whole period. All is dated by when the portal recorded it."),
  steps: z
    .array(
      figures.extend({
        first: text.describe("Its first day."),
        last: text.describe("Its last day."),
      }),
    )
    .describe(`Each day, or each seven days of a period over ${limits.daysByDay} days.`),
  unrated_gates: z
    .array(gate)
    .describe("Gates that sent holds but no other decisions, so that they have no rate."),
  rules: ranked("rules"),
  tools: ranked("tools"),
  agents: ranked("agents"),
  tools_from: z
    .object({
      holds: count.describe(`How many of the latest holds were read: up to ${limits.toolHolds}.`),
      unnamed: count.describe("Those that name no tool, or whose command was erased."),
    })
    .describe("What `tools` is counted from, since a tool's name is stored encrypted."),
  pace: z
    .object({
      ...pace,
      rules: z.array(paceRow).describe("The rules with the most fast approvals."),
      people: z.array(paceRow).describe("The same by person. A reviewer gets only their own."),
    })
    .describe("Approvals given in the period. When someone looked at a hold is not known."),
  trials: z.array(trial).describe("What enforcing would have cost each gate that observed."),
});

export type InsightsQuery = z.infer<typeof insightsQuery>;
export type Insights = z.infer<typeof insights>;
export type InsightFigures = z.infer<typeof figures>;
export type HoldOutcomes = Pick<InsightFigures, keyof typeof outcomes>;
export type AskerRow = z.infer<typeof asker>;
export type Suggestion = z.infer<typeof suggestion>;
export type PaceRow = z.infer<typeof paceRow>;
export type Trial = z.infer<typeof trial>;
