import type { Bytes } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import {
  HASH_SIZE,
  type LeafRange,
  rootOf,
  type Subtree,
  subtreesOf,
} from "@/lib/core/crypto/merkle-tree";
import type { Reader } from "@/lib/portal/db/platform";

/**
 * The stored root of each subtree, in one query. Nothing here is checked: the caller holds them
 * against a signed root.
 */
export async function readSubtrees({ db, orgId }: Reader, subtrees: Subtree[]): Promise<Bytes[]> {
  const rows = await db.logEntry.findMany({
    where: { orgId, index: { in: [...new Set(subtrees.map((subtree) => subtree.lastLeaf))] } },
    select: { index: true, hashes: true },
  });
  const stored = new Map(rows.map((row) => [Number(row.index), row.hashes]));
  return subtrees.map(({ lastLeaf, level }) => {
    const hash = stored.get(lastLeaf)?.slice(level * HASH_SIZE, (level + 1) * HASH_SIZE);
    if (hash?.length !== HASH_SIZE) {
      throw new Refusal(
        "log_unverified",
        `Entry ${lastLeaf} is missing from the log, or its hashes are.`,
      );
    }
    return hash;
  });
}

/** The head that the stored hashes give at an earlier size. It is not checked either. */
export async function readHeadAt(reader: Reader, size: number): Promise<TreeHead> {
  return { size, root: rootOf(await readSubtrees(reader, subtreesOf({ start: 0, end: size }))) };
}

export async function readProof(reader: Reader, ranges: LeafRange[]): Promise<Bytes[]> {
  const covers = ranges.map(subtreesOf);
  const hashes = await readSubtrees(reader, covers.flat());
  let next = 0;
  return covers.map((cover) => {
    const start = next;
    next += cover.length;
    return rootOf(hashes.slice(start, next));
  });
}
