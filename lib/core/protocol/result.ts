// What became of an action, as the log records it. All under `reported` is the machine's word.
import { z } from "zod";
import { resultStatuses } from "./result-statuses";
import { seal } from "./seal";

const text = z.string();

/**
 * How an action stood when its result came. `approved_at_gate` is its gate's word, and no
 * approval here. `denied` is by a person, a rule or its gate. `unapproved` is pending, expired,
 * withdrawn, void, or an engine's approval that was never spent.
 */
export const authorities = [
  "approved",
  "approved_at_gate",
  "granted",
  "denied",
  "unapproved",
] as const;

export const reportedResult = z.object({
  status: z.enum(resultStatuses).describe("`unknown` if the agent does not say how it ended."),
  exit_code: z.int().nullable().describe("The exit code, if there was one."),
  duration_ms: z.int().nullable().describe("How long it ran, if that is known."),
  output_sha256: text
    .nullable()
    .describe("A hash of its output. None is kept of an action that reads a secret."),
});

export const loggedResult = z.object({
  gate: text,
  /** The agent credential that reported. Null for a gate's token. */
  agent: text.nullable(),
  /** Both are null unless the action was held. */
  hold: text.nullable(),
  hold_id: text.nullable(),
  /** The decision that held it, or else the one that granted or denied it. */
  decision_id: text,
  session: text.nullable(),
  grant: text.nullable(),
  authority: z.enum(authorities),
  /** The entry that opened its hold, or else that of its decision. */
  about: z.int(),
  /** Seals what ran, if that was sent and differs. */
  envelope: seal.nullable(),
  /** What ran is not what was asked, by the machine's word or by what it sent. */
  differs: z.boolean(),
  reported: reportedResult,
});

export type Authority = (typeof authorities)[number];
export type ReportedResult = z.infer<typeof reportedResult>;
export type LoggedResult = z.infer<typeof loggedResult>;
