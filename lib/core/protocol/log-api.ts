import { z } from "zod";
import { basedOnField } from "./based-on";
import { numeral, typedText, waitSeconds } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { roles } from "./permissions";

const entryGroups = [
  "holds",
  "decisions",
  "tasks",
  "gates",
  "people",
  "settings",
  "erasures",
  "log",
] as const;

export const entriesQuery = z.object({ ...pageQuery, about: z.enum(entryGroups).optional() });

export const entryItem = z.object({
  index: z.int(),
  /** Null, like `prev`, for a line that cannot be read as an entry. */
  time: z.string().nullable(),
  type: z.string(),
  sentence: z.string(),
  /**
   * The start of the command or target of the action that it is about, masked. It is no part of the
   * entry.
   */
  summary: z.string().nullable(),
  source: z.enum(["portal", "gate"]),
  hold: z.string().nullable(),
  hash: z.string(),
  prev: z.string().nullable(),
  line: z.string(),
});

const logProblem = z.object({ code: z.string(), detail: z.string(), can_acknowledge: z.boolean() });

/** The clock was set back. New entries are dated `until`, which is `seconds` ahead of it. */
const clockGap = z.object({ seconds: z.int(), until: z.string() });

export const logSummary = z.object({
  origin: z.string(),
  /** What reports call the organisation. */
  organisation_name: z.string().nullable(),
  verifier_key: z.string(),
  keys: z.array(
    z.object({ verifier_key: z.string(), since: z.string(), until: z.string().nullable() }),
  ),
  checkpoint: z.string(),
  /** Null when the checkpoint does not carry this portal's signature. */
  head: z.object({ size: z.int(), root: z.string() }).nullable(),
  /** Search reads these one by one, so it is slow while they are many. */
  unindexed_entries: z.int(),
});

export const statusQuery = z.object({ after: z.string().optional(), wait: waitSeconds });

/** With no `gate`, all gates are paused. */
export const pauseItem = z.object({
  gate: z.object({ id: z.string(), name: z.string() }).nullable(),
  by: z.string(),
  time: z.string(),
  reason: z.string(),
});

export const portalStatus = z.object({
  /** Changes with every commit. Send it back as `after` to wait for the next. */
  version: z.string(),
  time: z.string(),
  pending: z.int(),
  /** Those of `pending` that the inbox lists with `mine=true`. */
  pending_mine: z.int(),
  problem: logProblem.nullable(),
  clock_gap: clockGap.nullable(),
  pauses: z.array(pauseItem),
  /** The gates that are in observe mode. */
  observing: z.array(z.object({ id: z.string(), name: z.string() })),
  database: z.enum(["embedded", "postgres"]),
  member: z.object({
    id: z.string(),
    email: z.string(),
    role: z.enum(roles),
    teams: z.array(z.string()),
  }),
});

export const consistencyQuery = z.object({ from: numeral(0), to: numeral(0).optional() });
export const consistencyReply = z.object({
  from: z.int(),
  to: z.int(),
  proof: z.array(z.string()),
});

export const organisationBody = z.strictObject({
  name: typedText(limits.nameCharacters).trim(),
  ...basedOnField,
});

export const rotateKeyBody = z.strictObject({ reason: typedText(limits.reasonCharacters) });

export const acknowledgeRestoreBody = rotateKeyBody.extend({
  /** Declares a restore that the server cannot see, such as one of the whole data folder. */
  undetected: z.boolean().optional(),
  /** Spares API tokens and agents' credentials, which are otherwise all revoked. */
  keep_tokens: z.boolean().optional(),
  remove_members: z.array(typedText(limits.nameCharacters)).optional(),
  revoke_gates: z.array(typedText(limits.nameCharacters)).optional(),
});

export type CheckEvent =
  | { status: "checking"; stage: "entries" | "tables"; checked: number; size: number }
  | { status: "intact"; size: number; root: string }
  | { status: "broken"; index: number | null; detail: string };

export type AcknowledgeRestore = z.infer<typeof acknowledgeRestoreBody>;
export type ClockGap = z.infer<typeof clockGap>;
export type EntryGroup = (typeof entryGroups)[number];
export type EntriesQuery = z.infer<typeof entriesQuery>;
export type EntryItem = z.infer<typeof entryItem>;
export type LogProblem = z.infer<typeof logProblem>;
export type LogSummary = z.infer<typeof logSummary>;
export type PortalStatus = z.infer<typeof portalStatus>;
export type PauseItem = z.infer<typeof pauseItem>;
