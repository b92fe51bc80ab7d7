// A backup is gzipped lines of JSON: the header, then each table followed by its rows, then the
// sequences, then the end.
import { z } from "zod";
import { LOG_KEY_FILE } from "@/lib/portal/config/keys";

export const FORMAT = "holdpoint-backup";
export const VERSION = 1;

/** The limit is far above any row, and low enough that a foreign file cannot fill the memory. */
export const LONGEST_LINE = 128 * 2 ** 20;

const key = z.string().regex(/^[0-9a-f]{64}$/);

export const header = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  made_at: z.string(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })).min(1),
  origin: z.string(),
  checkpoint: z.string(),
  /** The log's keys are oldest first, each with the name of its file in a data folder. */
  keys: z.object({
    log: z.array(z.object({ file: z.string().regex(LOG_KEY_FILE), key })).min(1),
    encryption: key,
  }),
});

/**
 * A row is an array of its columns in Postgres's own text form, so no number or time passes through
 * JavaScript.
 */
export const section = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()) }),
  z.object({ sequence: z.string(), value: z.string() }),
  /** The hash of every line before this one. */
  z.object({ sha256: z.string() }),
]);

export type Header = z.infer<typeof header>;
export type Section = z.infer<typeof section>;
