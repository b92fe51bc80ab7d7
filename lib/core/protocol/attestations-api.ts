import { z } from "zod";
import { isTimeZone } from "@/lib/core/base/periods";
import { basedOnField } from "./based-on";
import { timeText, typedText } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";

const text = z.string();

const timeZone = text.refine((name) => /^[A-Za-z][\w/+-]{0,63}$/.test(name) && isTimeZone(name), {
  error: "must be the name of a time zone, such as Europe/Berlin or UTC",
});

export const periodQuery = z.object({ from: timeText, to: timeText });
export const attestationsQuery = z.object(pageQuery);

export const newAttestationBody = z.strictObject({
  from: timeText,
  to: timeText,
  time_zone: timeZone.nullish(),
  /**
   * Keeps the commands that hold likely secrets. It needs a session, and so does downloading the
   * result.
   */
  include_secrets: z.boolean().nullish(),
});

export const attestationItem = z.object({
  id: text,
  status: z.enum(["building", "ready", "failed"]),
  from: text,
  to: text,
  time_zone: text,
  include_secrets: z.boolean(),
  /** Null for a scheduled export. */
  requested_by: text.nullable(),
  requested_at: text,
  log_index: z.int(),
  /** From 0 to 100. */
  progress: z.int(),
  sha256: text.nullable(),
  bytes: z.int().nullable(),
  error: text.nullable(),
  /** The entry that erased a command in it, with which its bundle was deleted. */
  erased_index: z.int().nullable(),
});

export const periodFigures = z.object({
  entries: z.int(),
  decisions: z.object({ allow: z.int(), deny: z.int(), require_approval: z.int() }),
  holds_opened: z.int(),
  holds_ended: z.object({
    approved: z.int(),
    denied: z.int(),
    expired: z.int(),
    withdrawn: z.int(),
    resolved_at_gate: z.int(),
  }),
});

const findingResponse = z.object({
  finding: text,
  response: text,
  by: text,
  time: text,
  entry: z.int(),
});

export const attestationReport = z.object({
  /** The bundle's report.json, with the wording that the Attest page gives it. */
  report: z.record(text, z.unknown()),
  /** For each sampled hold, by its id: its command with secrets masked, or why there is none. */
  commands: z.record(
    text,
    z.object({ status: z.enum(["kept", "withheld", "erased", "none"]), text }),
  ),
  /** All responses to its findings so far, also those logged after it was signed. */
  responses: z.array(findingResponse),
});

/** No zone means no monthly export. */
export const exportSchedule = z.strictObject({ time_zone: timeZone.nullable() });
export const exportScheduleBody = exportSchedule.extend(basedOnField);
export const findingResponseBody = z.strictObject({
  finding: text,
  response: typedText(limits.reasonCharacters),
});

export type NewAttestation = z.infer<typeof newAttestationBody>;
export type AttestationItem = z.infer<typeof attestationItem>;
export type PeriodFigures = z.infer<typeof periodFigures>;
export type FindingResponse = z.infer<typeof findingResponse>;
export type SampleCommands = z.infer<typeof attestationReport>["commands"];
export type ExportSchedule = z.infer<typeof exportSchedule>;
