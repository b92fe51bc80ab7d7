import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { leafHash } from "@/lib/core/crypto/merkle-tree";
import type { Reader } from "@/lib/portal/db/platform";
import { proveLines } from "./prove";

export interface ProvedLine {
  index: number;
  line: string;
  hash: string;
}

/**
 * Up to `most` lines in a row, each the very one that `head` covers. Only the last needs a Merkle
 * proof, since every line has the hash of the one before.
 */
export async function readProvedLines(
  reader: Reader,
  head: TreeHead,
  from: number,
  most: number,
): Promise<ProvedLine[]> {
  const end = Math.min(from + most, head.size);
  if (end <= from) return [];
  const rows = await reader.db.logEntry.findMany({
    where: { orgId: reader.orgId, index: { gte: from, lt: end } },
    select: { index: true, line: true },
  });
  const stored = new Map(rows.map(({ index, line }) => [Number(index), line]));
  const lines: ProvedLine[] = [];
  let expected: string | null = null;
  for (let index = end - 1; index >= from; index -= 1) {
    const line = stored.get(index);
    if (line === undefined) {
      throw new Refusal("log_unverified", `Entry ${index} is missing from the log.`);
    }
    const hash = toHex(leafHash(line));
    if (expected === null) await proveLines(reader, head, [{ index, line }]);
    else if (hash !== expected) {
      throw new Refusal("log_unverified", `Entry ${index} does not match the signed log.`);
    }
    expected = (JSON.parse(line) as { prev: string }).prev;
    lines.push({ index, line, hash });
  }
  return lines.reverse();
}
