// A grant's entries, found in the log itself, so that no table has a say in what a grant has left.
import { Refusal } from "@/lib/core/base/errors";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { grantNamedBy } from "@/lib/core/grants/audit/grant-ledger";
import { type Entry, type EntryType, parseEntry } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { type Commit, queryRows } from "@/lib/portal/log/commit";
import { proveEntry } from "@/lib/portal/log/prove";
import { readEntries } from "@/lib/portal/log/read-entries";
import { Prisma } from "@/prisma/generated/client";

/** As the index `log_entry_grant_idx` spells them. */
const NAMES_A_GRANT = Prisma.raw(`strpos(line, '"grant":') > 0`);
const GRANT_ID = Prisma.raw(`substring(line FROM '"grant":(?:[{]"id":)?"(grant_[0-9a-f]+)"')`);
/** A result names the grant of its action, and says nothing of how that grant stands. */
const IS_A_RESULT = Prisma.raw(`line LIKE '%"type":"action.reported","v":1}'`);

/** Newest first, and not proved. */
export async function readGrantEntries(reader: Reader, id: string, most: number): Promise<Entry[]> {
  const rows = await queryRows<{ line: string }>(
    reader,
    Prisma.sql`
      SELECT line FROM log_entry
      WHERE ${NAMES_A_GRANT} AND ${GRANT_ID} = ${id} AND org_id = ${reader.orgId}
        AND NOT ${IS_A_RESULT}
      ORDER BY index DESC LIMIT ${most}`,
  );
  return rows.flatMap(({ line }) => parseEntry(line) ?? []);
}

/** The newest entry that gives, uses or ends the grant. */
export async function proveLatest(commit: Commit, id: string): Promise<Entry | null> {
  const own = commit.rows
    .filter(({ line }) => line.includes(id))
    .flatMap(({ line }) => parseEntry(line) ?? [])
    .findLast((entry) => grantNamedBy(entry) === id);
  if (own) return own;
  const [stored] = await readGrantEntries(commit, id, 1);
  const entry = stored && (await proveAt(commit, stored.index));
  return entry && grantNamedBy(entry) === id ? entry : null;
}

/** An entry that this commit has appended, or else that the head which it continues covers. */
export async function proveAt(commit: Commit, index: number): Promise<Entry> {
  const own = ownEntryAt(commit, index);
  if (own) return own;
  // No commit starts from a head whose signature has not been checked.
  const head = claimedHead(commit.startingCheckpoint);
  if (!head) throw new Refusal("log_unverified", "The log's head cannot be read.");
  return (await proveEntry(commit, head, index)).entry;
}

export function ownEntryAt({ rows }: Commit, index: number): Entry | null {
  const row = rows[index - (rows[0]?.index ?? 0)];
  return row ? parseEntry(row.line) : null;
}

/** The entries of these types after `index`, with the commit's own. Null is an unreadable one. */
export async function readSince(
  commit: Commit,
  index: number,
  types: EntryType[],
): Promise<(Entry | null)[]> {
  const stored = await readEntries(commit, { type: { in: types }, index: { gt: index } });
  const own = commit.rows.filter((row) => row.index > index && types.includes(row.type));
  return [...stored.map(({ entry }) => entry), ...own.map(({ line }) => parseEntry(line))];
}
