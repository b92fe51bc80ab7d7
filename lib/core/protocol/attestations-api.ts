import { z } from "zod";
import { isTimeZone } from "@/lib/core/base/periods";
import { basedOnField } from "./based-on";
import { timeText, typedText } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";

const text = z.string();

export const timeZone = text.refine(
  (name) => /^[A-Za-z][\w/+-]{0,63}$/.test(name) && isTimeZone(name),
  {
    error: "must be the name of a time zone, such as Europe/Berlin or UTC",
  },
);

export const periodQuery = z.object({
  from: timeText.describe("The start of the period."),
  to: timeText.describe("The end of the period, which is not part of it."),
});
export const attestationsQuery = z.object(pageQuery);

export const newAttestationBody = z.strictObject({
  from: timeText.describe("The start of the period."),
  to: timeText.describe("The end of the period, which is not part of it."),
  time_zone: timeZone
    .nullish()
    .describe("The report's time zone, such as Europe/Berlin. UTC if left out."),
  include_secrets: z
    .boolean()
    .nullish()
    .describe(
      "Keeps the commands that hold likely secrets. It needs a " +
        "session, and so does downloading the result.",
    ),
});

export const attestationItem = z.object({
  id: text,
  status: z
    .enum(["building", "ready", "failed"])
    .describe("Its bundle can be downloaded once it is `ready`."),
  from: text.describe("The start of the period."),
  to: text.describe("The end of the period, which is not part of it."),
  time_zone: text.describe("The report's time zone."),
  include_secrets: z.boolean().describe("Whether it keeps the commands that hold likely secrets."),
  requested_by: text.nullable().describe("Who asked for it. Null for a scheduled export."),
  requested_at: text.describe("When it was asked for."),
  log_index: z.int().describe("The log entry that records the request."),
  progress: z.int().describe("How far it is built, from 0 to 100."),
  sha256: text.nullable().describe("The bundle's SHA-256, once it is built."),
  bytes: z.int().nullable().describe("The bundle's size, once it is built."),
  error: text.nullable().describe("Why it failed."),
  erased_index: z
    .int()
    .nullable()
    .describe("The entry that erased a command in it, with which its bundle was deleted."),
});

export const periodFigures = z.object({
  entries: z.int().describe("How many entries the log gained in the period."),
  decisions: z
    .object({
      allow: z.int().describe("Actions allowed."),
      deny: z.int().describe("Actions denied."),
      require_approval: z.int().describe("Actions held."),
    })
    .describe("The period's decisions, by verdict."),
  holds_opened: z.int().describe("How many holds opened in it."),
  holds_ended: z
    .object({
      approved: z.int().describe("Approved by members."),
      denied: z.int().describe("Denied by a member."),
      expired: z.int().describe("Not decided before the deadline."),
      withdrawn: z.int().describe("Withdrawn before a decision."),
      resolved_at_gate: z.int().describe("Closed by their gate's own report."),
    })
    .describe("The holds that ended in it, by how."),
});

const findingResponse = z.object({
  finding: text.describe("The id of the finding."),
  response: text.describe("The response's text."),
  by: text.describe("Who responded."),
  time: text.describe("When it was recorded."),
  entry: z.int().describe("The log entry that records it."),
});

export const attestationReport = z.object({
  report: z
    .record(text, z.unknown())
    .describe("The bundle's report.json, with the wording that the Attest page gives it."),
  commands: z
    .record(
      text,
      z.object({
        status: z
          .enum(["kept", "withheld", "erased", "none"])
          .describe("Whether the command is there, or why not."),
        text: text.describe("The command, if it is `kept`."),
        headline: text.optional().describe("What it does, in plain words. The wording may change."),
      }),
    )
    .describe(
      "By id, each sampled hold's command and each listed grant's scope, with secrets masked, " +
        "or why there is none.",
    ),
  responses: z
    .array(findingResponse)
    .describe("All responses to its findings so far, also those logged after it was signed."),
});

export const exportSchedule = z.strictObject({
  time_zone: timeZone
    .nullable()
    .describe("The zone whose months are exported. Null means no monthly export."),
});
export const exportScheduleBody = exportSchedule.extend(basedOnField);
export const findingResponseBody = z.strictObject({
  finding: text.describe("The id of the finding, from its report."),
  response: typedText(limits.reasonCharacters).describe(
    "What to say about it. It stays in the log.",
  ),
});

export type NewAttestation = z.infer<typeof newAttestationBody>;
export type AttestationItem = z.infer<typeof attestationItem>;
export type PeriodFigures = z.infer<typeof periodFigures>;
export type FindingResponse = z.infer<typeof findingResponse>;
export type SampleCommands = z.infer<typeof attestationReport>["commands"];
export type ExportSchedule = z.infer<typeof exportSchedule>;
