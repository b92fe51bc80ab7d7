// The log as a security team gets it: from a channel that streams it, or from `holdpoint log`.
import { z } from "zod";
import { numeral, waitSeconds } from "./fields";

const text = z.string();

/** The type of channel that follows the whole log. */
export const STREAM_TYPE = "otlp";

export const LONGEST_STREAMED_COMMAND = 65_536;

export const streamRecord = z.object({
  log: text.describe("The log's name, which is the first line of its checkpoints."),
  index: z.int().describe("The entry's place in the log, counted from 0."),
  hash: text.describe("SHA-256 of a zero byte and the entry's line, in hex: its Merkle leaf."),
  prev: text.describe("The hash of the entry before."),
  time: text.describe("When it was logged."),
  type: text.describe("The entry's type."),
  severity: z.enum(["INFO", "WARN", "ERROR"]).describe("How much attention it deserves."),
  sentence: text.describe("What it says, for a person."),
  actor: text.describe("Who made the entry: an email address or a name, or else an id."),
  gate: text.optional().describe("The id of the gate that it is about."),
  hold: text.optional().describe("The id of the hold that it is about."),
  session: text.optional().describe("The agent's session that it is about."),
  verdict: text.optional().describe("The engine's or a gate's verdict, or a person's decision."),
  entry: text.describe("The entry as JSON. Unless `withheld` is set, it is the line itself."),
  withheld: z
    .array(text)
    .optional()
    .describe("The fields of `entry` whose words were replaced, since they could quote a command."),
  command: text.optional().describe("The command, tool call or task, with likely secrets masked."),
  command_state: z
    .enum(["whole", "shortened", "summary", "erased", "altered"])
    .optional()
    .describe(
      `Set with commands, if the entry seals an action. A command is shortened at ` +
        `${LONGEST_STREAMED_COMMAND} characters, and a tool call that has none is summarised. ` +
        "`altered` means that what was stored is missing, or is not what the entry sealed.",
    ),
  checkpoint: text
    .optional()
    .describe("Set on what was then the newest entry. It signs the Merkle root of all hashes."),
});

export const recordsQuery = z.object({
  from: numeral(0).default(0).describe("The index of the first entry."),
  commands: z
    .enum(["true", "false"])
    .default("false")
    .describe("Whether to include commands, and the words that could quote one."),
  wait: waitSeconds,
});

export const recordsPage = z.object({
  size: z.int().describe("How many entries the log has."),
  prev: text
    .nullable()
    .describe("The hash of the entry before `from`, or null if the log does not reach so far."),
  records: z.array(streamRecord).describe("The next entries, each checked against the signed log."),
});

export const streamProgress = z.object({
  next_index: z.int().describe("The first entry that the receiver has not taken."),
  lag_entries: z.int().describe("How many entries wait."),
  lag_seconds: z.number().describe("How long the oldest of them has waited, or 0."),
  sent_at: text.nullable().describe("When the receiver last took entries."),
  error: text.nullable().describe("Why the last attempt failed."),
  next_attempt_at: text.nullable().describe("After a failure, when it will be tried again."),
});

export type StreamRecord = z.infer<typeof streamRecord>;
export type RecordsPage = z.infer<typeof recordsPage>;
export type StreamProgress = z.infer<typeof streamProgress>;
