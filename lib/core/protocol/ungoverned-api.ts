// What a machine let run during an outage, and what an admin allows it to.
import { z } from "zod";
import { engineEnvelope } from "./engine-wire";
import { failModes } from "./fail-modes";
import { opaqueId, timeText, typedText } from "./fields";
import { verdicts } from "./gate-records";
import { limits } from "./limits";

const ungovernedRecord = z.object({
  record_id: opaqueId.describe("The machine's own id for it. A repeat makes no second entry."),
  ran_at: timeText.describe("When the machine let it run, by its own clock."),
  fail_mode: z.enum(failModes).exclude(["closed"]).describe("The mode that let it run."),
  inherited: z
    .boolean()
    .optional()
    .describe("True if it ran under an earlier credential of this machine."),
  envelope: engineEnvelope.describe(
    "As for `/v1/decide`. What is kept is the short, masked form of an allowed action.",
  ),
});

export const ungovernedBody = z.object({
  records: z
    .array(ungovernedRecord)
    .min(1)
    .max(limits.batchRecords)
    .describe("Oldest first. If one is refused, none is logged."),
});

export const ungovernedReply = z.object({
  logged: z.int().describe("How many records became entries."),
  repeated: z.int().describe("How many the log had already."),
});

export const ungovernedFacts = z.object({
  fail_mode: z.enum(failModes).describe("The mode under which its machine says that it ran."),
  would: z
    .object({
      verdict: z.enum(verdicts).describe("What the policy would have answered."),
      rule: z.string().describe("The rule that would have decided."),
    })
    .describe(
      "By the policy when the report came, without budgets, pauses or the session's story.",
    ),
  inherited: z.boolean().describe("It ran under an earlier credential of that machine."),
});

export const ungovernedEvent = z.object({
  gate: z.string().describe("The id of its gate."),
  agent: z.string().nullable().describe("The id of the agent. Null for a gate's token."),
  record_id: z.string().describe("The machine's own id for it."),
  would: ungovernedFacts.shape.would,
  reported: z
    .object({
      ran_at: z.string().describe("When the machine let it run, by its own clock."),
      fail_mode: ungovernedFacts.shape.fail_mode,
    })
    .describe("The machine's word, which nothing checks."),
  log_index: z.int().describe("The log entry that records it."),
  url: z.string().describe("Its session's page."),
});

export const failModeBody = z.strictObject({
  fail_mode: z
    .enum(failModes)
    .nullable()
    .describe(
      "What may run while the portal is unreachable: nothing, internal reads, work inside the " +
        "project, or nearly anything. It outranks a machine's own setting, once that machine " +
        "has made a call. Null hands the choice back to the machines.",
    ),
  reason: typedText(limits.reasonCharacters).describe("Why. It stays in the log."),
});

export type UngovernedBody = z.infer<typeof ungovernedBody>;
export type UngovernedReply = z.infer<typeof ungovernedReply>;
export type UngovernedFacts = z.infer<typeof ungovernedFacts>;
export type FailModeBody = z.infer<typeof failModeBody>;
