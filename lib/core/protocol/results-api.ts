import { z } from "zod";
import { utf8 } from "@/lib/core/base/bytes";
import type { JsonBody, ReceivedEnvelope } from "./check-batch";
import { checkInput, checkStorable, invalidField } from "./check-input";
import { compactJson, type ExactObject, parseExact } from "./exact-json";
import { opaqueId, sha256Hex } from "./fields";
import { limits } from "./limits";
import { authorities, reportedResult } from "./result";
import { resultStatuses } from "./result-statuses";

const text = z.string();

/** How many reports of one action are logged. The first that `differs` always is. */
export const REPORTS_AN_ACTION = 4;

export const resultReport = z
  .object({
    hold_id: opaqueId.nullish().describe("The action's hold. This or `decision_id` is needed."),
    decision_id: opaqueId
      .nullish()
      .describe("The decision that held it, spent its approval, used a grant, or denied it."),
    status: z
      .enum(resultStatuses)
      .describe("How it ended. Say `unknown` unless the agent or an exit code tells."),
    exit_code: z.int().nullish().describe("The exit code, if there was one."),
    duration_ms: z.int().min(0).nullish().describe("How long it ran, in whole milliseconds."),
    output_sha256: sha256Hex
      .nullish()
      .describe("The SHA-256 of its output, in hex. It is dropped if the action reads a secret."),
    envelope_hash: sha256Hex
      .nullish()
      .describe("The hash of the envelope of what ran, to be compared with what was asked."),
    differs: z.boolean().nullish().describe("True if what ran is not what was asked."),
    envelope: z
      .record(text, z.unknown())
      .nullish()
      .describe(
        "The envelope of what ran. It is kept only if it differs from what was asked. A command " +
          "or a priced call is compared by its arguments, folder and environment, and not by its price.",
      ),
  })
  .refine((report) => report.hold_id || report.decision_id, {
    error: "must have a hold_id or a decision_id",
  });

export const actionResult = reportedResult.extend({
  reported_at: text.describe("When the portal recorded the report."),
  differs: z.boolean().describe("What ran is not what was asked."),
  authority: z
    .enum(authorities)
    .describe(
      "How the action stood when the report came. `unapproved` is pending, expired, withdrawn, " +
        "void, or an approval that the built-in engine never spent. `approved_at_gate` is the " +
        "gate's word, and no approval here.",
    ),
  log_index: z.int().describe("The log entry that records the report."),
  ran: z
    .object({
      summary: text.nullable().describe("The start of its command or target, masked."),
      erased: z.boolean().describe("Whether its envelope has been erased."),
    })
    .nullable()
    .describe("What ran instead, if it differs and the report had its envelope."),
});

/** For whatever stands for an action. */
export const resultFacts = {
  result: actionResult
    .nullable()
    .describe("What its machine first reported of running it. Null says nothing of what ran."),
  later_results: z
    .array(actionResult)
    .describe("Later reports that contradict the first, oldest first."),
};

export const resultReceipt = z.object({
  recorded: z.boolean().describe("False if the same report had been recorded before."),
  log_index: z.int().describe("The log entry that records it."),
});

/** The `data` of a webhook's event. */
export const resultEvent = actionResult
  .pick({ authority: true, differs: true, log_index: true })
  .extend({
    gate: text.describe("The id of the action's gate."),
    hold: text.nullable().describe("The portal's id for its hold, if it was held."),
    hold_id: text.nullable().describe("The gate's own id for that hold."),
    decision_id: text.describe("The decision that held, granted or denied it."),
    grant: text.nullable().describe("The grant that allowed it."),
    reported: reportedResult.describe("What its machine said."),
    url: text.describe("Where a person finds it."),
  });

export type ResultReport = z.infer<typeof resultReport>;
export type ActionResult = z.infer<typeof actionResult>;
export type ResultFacts = { result: ActionResult | null; later_results: ActionResult[] };
export type ResultReceipt = z.infer<typeof resultReceipt>;
export type ReceivedReport = Omit<ResultReport, "envelope"> & { envelope: ReceivedEnvelope | null };

export function checkReport(body: JsonBody): ReceivedReport {
  checkStorable(body.value, [], limits.envelopeDepth + 1);
  const report = checkInput(resultReport, body.value);
  if (!report.envelope) return { ...report, envelope: null };
  const exact = (parseExact(body.text) as { envelope: ExactObject }).envelope;
  const envelope = { value: exact, text: compactJson(exact) };
  if (utf8(envelope.text).length > limits.envelopeBytes) {
    throw invalidField(["envelope"], "is larger than 1 MiB");
  }
  return { ...report, envelope };
}
