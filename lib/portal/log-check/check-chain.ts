import { concat, equalBytes, toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import {
  appendLeaf,
  type Frontier,
  HASH_SIZE,
  leafHash,
  rootOf,
  subtreesOf,
} from "@/lib/core/crypto/merkle-tree";
import { type Entry, FIRST_PREV, parseEntry } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import { proveEntry } from "@/lib/portal/log/prove";
import type { StoredEntry } from "@/lib/portal/log/read-entries";
import { readSubtrees } from "@/lib/portal/log/read-tree";
import { Broken } from "./broken";
import { holdOf } from "./filing-keys";

/** Short, because on the embedded database every gate waits while a page is read. */
export const CHECK_PAGE = 500;

/**
 * Rebuilds the chain and the tree from `start` on, from the stored lines alone. Yields how many
 * entries have passed, and throws at the first that does not. What `take` was given is proved only
 * once it has ended.
 */
export async function* checkChain(
  portal: Portal,
  head: TreeHead,
  start: number,
  take?: (entry: Entry) => void,
): AsyncGenerator<number> {
  const { db, orgId } = portal;
  const hashes = await readSubtrees(portal, subtreesOf({ start: 0, end: start }));
  const frontier: Frontier = { size: start, hashes };
  let previous = { hash: FIRST_PREV, time: "" };
  if (start > 0) {
    const { entry, line } = await proveEntry(portal, head, start - 1);
    previous = { hash: toHex(leafHash(line)), time: entry.time };
  }
  while (frontier.size < head.size) {
    const end = Math.min(frontier.size + CHECK_PAGE, head.size);
    const rows = await db.logEntry.findMany({
      where: { orgId, index: { gte: frontier.size, lt: end } },
      orderBy: { index: "asc" },
    });
    for (const row of rows) {
      const index = frontier.size;
      if (Number(row.index) !== index) break;
      const hash = leafHash(row.line);
      const entry = parseEntry(row.line);
      if (!equalBytes(hash, row.hashes.subarray(0, HASH_SIZE))) {
        throw new Broken(
          index,
          `Entry ${index} was changed: its text no longer gives its stored hash.`,
        );
      }
      if (entry?.index !== index) {
        throw new Broken(
          index,
          `Entry ${index} is not a readable entry for that place in the log.`,
        );
      }
      if (entry.prev !== previous.hash) throw await brokenLink(portal, head, index);
      if (entry.time <= previous.time) {
        throw new Broken(index, `Entry ${index} is not later than the one before it.`);
      }
      if (!equalBytes(concat(...appendLeaf(frontier, hash)), row.hashes)) {
        throw new Broken(index, `The tree hashes stored with entry ${index} were changed.`);
      }
      requireFiledAs(row, entry);
      take?.(entry);
      previous = { hash: toHex(hash), time: entry.time };
    }
    if (frontier.size < end) throw new Broken(frontier.size, `Entry ${frontier.size} is missing.`);
    yield frontier.size;
  }
  if (!equalBytes(rootOf(frontier.hashes), head.root)) {
    throw new Broken(
      head.size - 1,
      `The entries link up but do not give the signed head, so entry ${head.size - 1} was rewritten, and perhaps earlier ones with it.`,
    );
  }
  const stray = await portal.log.snapshot(async (reader) => {
    const { size } = await portal.log.head(reader);
    return findOutside(size, (index) =>
      reader.db.logEntry.findFirst({ where: { orgId, index }, orderBy: { index: "asc" } }),
    );
  });
  if (stray) {
    throw new Broken(
      Number(stray.index),
      `Entry ${stray.index} is not covered by the signed head, so the portal did not write it.`,
    );
  }
}

/** One query for both sides could make the database read all that lies between them. */
export async function findOutside<Row>(
  size: number,
  find: (index: { lt: number } | { gte: number }) => Promise<Row | null>,
): Promise<Row | null> {
  return (await find({ lt: 0 })) ?? find({ gte: size });
}

export async function checkFiledAs({ db, orgId }: Reader, entries: StoredEntry[]): Promise<void> {
  const byIndex = new Map(entries.map(({ index, entry }) => [index, entry]));
  const rows = await db.logEntry.findMany({
    where: { orgId, index: { in: [...byIndex.keys()] } },
    select: { index: true, type: true, hold: true },
  });
  for (const row of rows) {
    const entry = byIndex.get(Number(row.index));
    if (entry) requireFiledAs(row, entry);
  }
}

function requireFiledAs(row: { type: string; hold: string | null }, entry: Entry): void {
  if (row.type === entry.type && row.hold === holdOf(entry)) return;
  throw new Broken(
    entry.index,
    `Entry ${entry.index} is filed under another type or hold than its text names.`,
  );
}

/**
 * Either end of a link may be the changed one. The earlier is cleared only if the signed head
 * vouches for it.
 */
async function brokenLink(portal: Portal, head: TreeHead, index: number): Promise<Broken> {
  try {
    if (index > 0) await proveEntry(portal, head, index - 1);
    return new Broken(
      index,
      `Entry ${index} was changed: it no longer links to the one before it.`,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return new Broken(
      index - 1,
      `Entry ${index} does not link to the one before it, so entry ${index - 1} or that link was changed.`,
    );
  }
}
