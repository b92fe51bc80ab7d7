import { concat, equalBytes, toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import {
  appendLeaf,
  type Frontier,
  HASH_SIZE,
  leafHash,
  rootOf,
} from "@/lib/core/crypto/merkle-tree";
import { FIRST_PREV, parseEntry } from "@/lib/core/protocol/entries";
import type { Portal } from "@/lib/portal/log/log";
import { proveEntry } from "@/lib/portal/log/prove";
import { Broken } from "./broken";

/** Short, because on the embedded database every gate waits while a page is read. */
export const CHECK_PAGE = 500;

/**
 * Rebuilds the chain and the tree from the stored lines alone. Yields how many entries have passed,
 * and throws at the first that does not.
 */
export async function* checkChain(portal: Portal, head: TreeHead): AsyncGenerator<number> {
  const { db, orgId } = portal;
  const frontier: Frontier = { size: 0, hashes: [] };
  let previous = { hash: FIRST_PREV, time: "" };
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
      if (row.type !== entry.type || row.hold !== ("hold" in entry.data ? entry.data.hold : null)) {
        throw new Broken(
          index,
          `Entry ${index} is filed under another type or hold than its text names.`,
        );
      }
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
    return reader.db.logEntry.findFirst({
      where: { orgId, OR: [{ index: { gte: size } }, { index: { lt: 0 } }] },
      orderBy: { index: "asc" },
    });
  });
  if (stray) {
    throw new Broken(
      Number(stray.index),
      `Entry ${stray.index} is not covered by the signed head, so the portal did not write it.`,
    );
  }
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
