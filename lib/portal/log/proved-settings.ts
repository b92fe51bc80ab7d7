// Settings that seldom change have no table: they are worked out from their entries in the log.
// This file keeps those entries, proved against a signed head. `read-settings.ts` reads them.
import { Refusal } from "@/lib/core/base/errors";
import { CONTROL_TYPES } from "@/lib/core/policy/controls";
import { type Entry, type EntryType, parseEntry } from "@/lib/core/protocol/entries";
import type { LoggedSettings, Reader } from "@/lib/portal/db/platform";
import { Commit } from "./commit";
import type { Keyring } from "./keyring";
import { extendsHead, proveLines, readCheckpoint, type SignedHead } from "./prove";

const SETTING_TYPES = [
  ...CONTROL_TYPES,
  "approval_rule.saved",
  "approval_rule.removed",
  "attestation.scheduled",
  "channel.saved",
  "channel.removed",
  "gate.codes_set",
  "gate.fail_mode_set",
  "hold.denial_remembered",
  "hold.denial_lifted",
  "member.removed",
  "retention.set",
  "sso.configured",
  "sso.removed",
  "team.created",
  "team.removed",
] satisfies EntryType[];

export type SettingType = (typeof SETTING_TYPES)[number];

interface Line {
  index: number;
  line: string;
}

/** The setting entries that `head` covers. It is a fact about that head, and never goes stale. */
interface Proved {
  head: SignedHead;
  entries: readonly Entry[];
}

interface FailedProof {
  checkpoint: string;
  refusal: Refusal;
  retryAt: number;
}

const NO_ENTRIES: readonly Entry[] = [];
/** A proof may count the whole log, so one that failed is not tried again on every request. */
const RETRY_MS = 2000;

/**
 * Every read starts from the head that its reader sees, so another server's commit, a rollback and
 * a restore need no signal. Only committed entries are kept.
 */
export class ProvedSettings implements LoggedSettings {
  #proved: Proved | null = null;

  constructor(
    private readonly keyring: Keyring,
    private readonly failures: { last?: FailedProof } = {},
  ) {}

  get lastProved(): readonly Entry[] {
    return this.#proved?.entries ?? NO_ENTRIES;
  }

  async read(reader: Reader): Promise<readonly Entry[]> {
    // Taken before the head is read, so that only a restore makes that head the older one.
    const earlier = this.#proved;
    const checkpoint =
      reader instanceof Commit ? reader.startingCheckpoint : await readCheckpoint(reader);
    const proved =
      earlier?.head.checkpoint === checkpoint
        ? earlier
        : await this.#prove(reader, await this.keyring.verifiedHead(checkpoint), earlier);
    // A commit may have moved on meanwhile.
    if (this.#proved === earlier) this.#proved = proved;
    return withOwnEntries(proved.entries, reader);
  }

  /** What this server has just committed needs no proof, and is not read back. */
  follow(commit: Commit, head: SignedHead): void {
    if (this.#proved?.head.checkpoint !== commit.startingCheckpoint) return;
    try {
      this.#proved = { head, entries: withOwnEntries(this.#proved.entries, commit) };
    } catch {
      // The commit stands, so its callers must hear no error. The next read meets the same one.
    }
  }

  /** For a snapshot, which must not start from a later head than it can see. */
  copy(): ProvedSettings {
    const copy = new ProvedSettings(this.keyring, this.failures);
    copy.#proved = this.#proved;
    return copy;
  }

  async #prove(reader: Reader, head: SignedHead, earlier: Proved | null): Promise<Proved> {
    const { checkpoint } = head;
    const { last } = this.failures;
    if (last?.checkpoint === checkpoint && performance.now() < last.retryAt) throw last.refusal;
    try {
      return await proveUpTo(reader, head, earlier);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.failures.last = { checkpoint, refusal: error, retryAt: performance.now() + RETRY_MS };
      throw error;
    }
  }
}

/** Reads only what follows `earlier`, unless a restore has taken that history away. */
async function proveUpTo(
  reader: Reader,
  head: SignedHead,
  earlier: Proved | null,
): Promise<Proved> {
  const start = earlier && (await extendsHead(reader, earlier.head, head)) ? earlier : null;
  const lines = await readSettingLines(reader, start?.head.size ?? 0, head.size);
  if (lines.length > 0) await proveLines(reader, head, lines);
  return { head, entries: withLines(start?.entries ?? NO_ENTRIES, lines) };
}

/**
 * A proof shows that an entry is genuine, and not that none was left out. Any missing entry could
 * have been a setting, so the same statement counts them all.
 */
async function readSettingLines(reader: Reader, start: number, end: number): Promise<Line[]> {
  const { db, orgId } = reader;
  const rows = await db.$queryRaw<{ stored: bigint; index: bigint; line: string | null }[]>`
    SELECT stored, index, line
    FROM (
      SELECT count(*) AS stored FROM log_entry
      WHERE org_id = ${orgId} AND index >= ${start} AND index < ${end}
    ) counted
    LEFT JOIN log_entry
      ON org_id = ${orgId} AND index >= ${start} AND index < ${end}
      AND type = ANY (${SETTING_TYPES}::text[])
    ORDER BY index`;
  if (Number(rows[0]?.stored) !== end - start) {
    throw new Refusal(
      "log_unverified",
      `An entry from ${start} to ${end - 1} is missing from the log, and may have been a setting.`,
    );
  }
  return rows.flatMap(({ index, line }) => (line === null ? [] : { index: Number(index), line }));
}

/** Adds what a commit has appended, which reaches the database only at its end. */
export function withOwnEntries(entries: readonly Entry[], reader: Reader): readonly Entry[] {
  if (!(reader instanceof Commit)) return entries;
  const types: EntryType[] = SETTING_TYPES;
  return withLines(
    entries,
    reader.rows.filter(({ type }) => types.includes(type)),
  );
}

/** Returns the very same array if there are no lines, since values are cached by it. */
function withLines(entries: readonly Entry[], lines: Line[]): readonly Entry[] {
  if (lines.length === 0) return entries;
  const added = lines.map(({ index, line }) => {
    const entry = parseEntry(line);
    // Passing over the line could drop a rule.
    if (!entry) throw new Refusal("log_unverified", `Entry ${index} cannot be read.`);
    return entry;
  });
  return [...entries, ...added];
}
