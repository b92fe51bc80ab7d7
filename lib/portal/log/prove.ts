import { type Bytes, equalBytes } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import {
  consistencyRanges,
  inclusionRanges,
  type TreeHead,
  verifyConsistency,
  verifyInclusion,
} from "@/lib/core/crypto/merkle-proofs";
import { leafHash } from "@/lib/core/crypto/merkle-tree";
import { type Entry, parseEntry } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { readProof } from "./read-tree";

export interface SignedHead extends TreeHead {
  checkpoint: string;
}

interface ProvenEntry {
  entry: Entry;
  line: string;
  proof: Bytes[];
}

export async function readCheckpoint({ db, orgId }: Reader): Promise<string> {
  const head = await db.logHead.findUnique({ where: { orgId } });
  if (!head) throw new Refusal("log_unverified", "The log's head is missing from the database.");
  return head.checkpoint;
}

/** An entry, shown to be the very one that `head` covers at that place. */
export async function proveEntry(
  reader: Reader,
  head: TreeHead,
  index: number,
): Promise<ProvenEntry> {
  const row = await reader.db.logEntry.findUnique({
    where: { orgId_index: { orgId: reader.orgId, index } },
    select: { line: true },
  });
  if (!row) throw new Refusal("log_unverified", `Entry ${index} is missing from the log.`);
  const [proof = []] = await proveLines(reader, head, [{ index, line: row.line }]);
  const entry = parseEntry(row.line);
  if (!entry) {
    throw new Refusal(
      "log_unverified",
      `Entry ${index} is of a kind that this version does not know.`,
    );
  }
  return { entry, line: row.line, proof };
}

/**
 * An inclusion proof for each line, all from one query. It refuses if any line is not the one that
 * `head` covers.
 */
export async function proveLines(
  reader: Reader,
  head: TreeHead,
  lines: { index: number; line: string }[],
): Promise<Bytes[][]> {
  const wanted = lines.map((line) => ({
    ...line,
    ranges: line.index < head.size ? inclusionRanges(line.index, head.size) : [],
  }));
  const hashes = await readProof(
    reader,
    wanted.flatMap(({ ranges }) => ranges),
  );
  let next = 0;
  return wanted.map(({ index, line, ranges }) => {
    const proof = hashes.slice(next, next + ranges.length);
    next += ranges.length;
    if (verifyInclusion(leafHash(line), index, proof, head)) return proof;
    throw new Refusal(
      "log_unverified",
      `Entry ${index} does not match the signed head, so it or the tree around it has been altered.`,
    );
  });
}

export async function extendsHead(
  reader: Reader,
  older: TreeHead,
  newer: TreeHead,
): Promise<boolean> {
  if (older.size >= newer.size) {
    return older.size === newer.size && equalBytes(older.root, newer.root);
  }
  return verifyConsistency(
    older,
    newer,
    await readProof(reader, consistencyRanges(older.size, newer.size)),
  );
}
