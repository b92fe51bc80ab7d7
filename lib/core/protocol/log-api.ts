import { z } from "zod";
import { basedOnField } from "./based-on";
import { numeral, typedText, waitSeconds } from "./fields";
import { limits } from "./limits";
import { pageQuery } from "./lists";
import { roles } from "./permissions";
import { subjects } from "./subjects";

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

export const entriesQuery = z.object({
  ...pageQuery,
  about: z.enum(entryGroups).optional().describe("Only entries of this group."),
});

export const entryItem = z.object({
  index: z.int().describe("Its place in the log, counted from 0."),
  time: z
    .string()
    .nullable()
    .describe("When it was recorded. Null for a line that cannot be read as an entry."),
  type: z.string().describe("The kind of entry, such as `hold.opened`."),
  sentence: z.string().describe("The entry in plain words. The wording may change."),
  summary: z
    .string()
    .nullable()
    .describe(
      "The start of the command or target of the action that it " +
        "is about, masked. It is no part of the entry.",
    ),
  source: z
    .enum(["portal", "gate"])
    .describe("Whether the portal saw this itself, or a gate reported it."),
  hold: z.string().nullable().describe("The portal's id for the hold that it is about."),
  hash: z.string().describe("The hash of `line`, as a leaf of the log's tree."),
  prev: z
    .string()
    .nullable()
    .describe("The `hash` of the entry before. Null for a line that cannot be read as an entry."),
  line: z.string().describe("The entry exactly as the log has it."),
});

const logProblem = z.object({
  code: z.string().describe("A stable code, as in any refusal."),
  detail: z.string().describe("What is wrong, in words."),
  can_acknowledge: z.boolean().describe("Whether acknowledging a restore can end it."),
});

const clockGap = z.object({
  seconds: z.int().describe("How far `until` is ahead of the clock."),
  until: z.string().describe("The time that new entries are given."),
});

export const logSummary = z.object({
  origin: z.string().describe("The log's name, which is the first line of its checkpoints."),
  organisation_name: z.string().nullable().describe("What reports call the organisation."),
  verifier_key: z.string().describe("The public key that checks its checkpoints now."),
  keys: z
    .array(
      z.object({
        verifier_key: z.string().describe("The public key."),
        since: z.string().describe("When it began to sign."),
        until: z.string().nullable().describe("When it was replaced, or null for the present key."),
      }),
    )
    .describe("Every key that has signed the log."),
  checkpoint: z.string().describe("The latest signed checkpoint."),
  head: z
    .object({
      size: z.int().describe("How many entries the log has."),
      root: z.string().describe("The root hash of their tree, in hex."),
    })
    .nullable()
    .describe("What the checkpoint says. Null when it does not carry this portal's signature."),
  last_check: z
    .object({
      passed_at: z.string().nullable().describe("When the last one that passed began, if any has."),
      size: z.int().nullable().describe("How many entries that one covered."),
      failure: z.string().nullable().describe("What a later one found. It stops exports."),
    })
    .describe("The check of the whole log, which runs twice a day."),
  unindexed_entries: z
    .int()
    .describe("Search reads these one by one, so it is slow while they are many."),
});

export const statusQuery = z.object({
  after: z
    .string()
    .optional()
    .describe(
      "The `version` of an earlier reply. With `wait`, the reply comes at the next commit.",
    ),
  since: z
    .string()
    .optional()
    .describe(
      "The `changes.mark` of an earlier reply. With `wait` and no `after`, the reply comes at the " +
        "next change to a subject other than `log`, and so not for a routine decision.",
    ),
  routine: z
    .enum(["true", "false"])
    .optional()
    .describe("Whether a change to `log` alone also ends a wait with `since`."),
  wait: waitSeconds,
});

export const pauseItem = z.object({
  gate: z
    .object({ id: z.string(), name: z.string() })
    .nullable()
    .describe("The gate, or null if all gates are paused."),
  by: z.string().describe("Who did it."),
  time: z.string().describe("When it began."),
  reason: z.string().describe("The reason that they gave."),
});

export const portalStatus = z.object({
  version: z
    .string()
    .describe("Changes with every commit. Send it back as `after` to wait for the next."),
  changes: z
    .object({
      mark: z.string().describe("Send it back as `since`, to any server of this installation."),
      subjects: z
        .array(z.enum(subjects))
        .describe(
          "What may have changed. `log` is any entry, `holds` includes grants, results and " +
            "tasks, and `settings` may affect anything. All are named if the server cannot tell. " +
            "A developer hears of nobody else's holds, agents or account.",
        ),
    })
    .describe("What was logged after `since`."),
  time: z.string().describe("The portal's clock."),
  pending: z.int().describe("How many of the holds that the caller can see are pending."),
  pending_mine: z.int().describe("Those of `pending` that the inbox lists with `mine=true`."),
  problem: logProblem.nullable().describe("Why the log refuses to append, or null if it does not."),
  check_failed: z
    .boolean()
    .describe("Whether the last check of the log found damage. `/api/v1/log` says what."),
  clock_gap: clockGap
    .nullable()
    .describe("Set if the clock was set back behind the log's last entry."),
  pauses: z.array(pauseItem).describe("The pauses in force, without stopped sessions."),
  observing: z
    .array(z.object({ id: z.string(), name: z.string() }))
    .describe("The gates that are in observe mode."),
  database: z
    .enum(["embedded", "postgres"])
    .describe("The kind of database that the portal runs on."),
  member: z
    .object({
      id: z.string(),
      email: z.string(),
      role: z.enum(roles).describe("Their role."),
      teams: z.array(z.string()).describe("The names of their teams."),
    })
    .describe("The caller."),
});

export const consistencyQuery = z.object({
  from: numeral(0).describe("The earlier size of the log."),
  to: numeral(0).optional().describe("The later size. The present one if left out."),
});
export const consistencyReply = z.object({
  from: z.int().describe("The earlier size of the log."),
  to: z.int().describe("The later size."),
  proof: z.array(z.string()).describe("The hashes of the consistency proof, in base64."),
});

export const organisationBody = z.strictObject({
  name: typedText(limits.nameCharacters).trim(),
  ...basedOnField,
});

export const rotateKeyBody = z.strictObject({
  reason: typedText(limits.reasonCharacters).describe("Why. It stays in the log."),
});

export const acknowledgeRestoreBody = rotateKeyBody.extend({
  undetected: z
    .boolean()
    .optional()
    .describe(
      "Declares a restore that the server cannot see, such as one of the whole data folder.",
    ),
  keep_tokens: z
    .boolean()
    .optional()
    .describe("Spares API tokens and agents' credentials, which are otherwise all revoked."),
  remove_members: z
    .array(typedText(limits.nameCharacters))
    .optional()
    .describe("Members to remove in the same commit."),
  revoke_gates: z
    .array(typedText(limits.nameCharacters))
    .optional()
    .describe("The ids of gates to revoke in the same commit."),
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
export type StatusQuery = z.infer<typeof statusQuery>;
export type PauseItem = z.infer<typeof pauseItem>;
