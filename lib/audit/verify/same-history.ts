import { type Bytes, equalBytes } from "@/lib/core/base/bytes";
import { type TreeHead, verifyConsistency } from "@/lib/core/crypto/merkle-proofs";
import type { ConsistencyProof } from "@/lib/core/protocol/bundle";
import { parseHashes } from "./read-text";
import type { TrustedHead } from "./trust";
import { CannotCheck, Failed } from "./verdict";

/**
 * Shows that of two signed heads, the larger continues the smaller. `rootAtSize` is `head`'s own
 * root at `kept`'s size, if it is known.
 */
export function requireSameHistory(
  head: TrustedHead,
  kept: TrustedHead,
  file: string,
  { rootAtSize, proof }: { rootAtSize: Bytes | null; proof: ConsistencyProof | null },
): void {
  if (head.key.name !== kept.key.name) {
    throw new Failed(`${file} is of the log ${kept.key.name}, and not of ${head.key.name}.`, {
      file,
    });
  }
  const root = head.size === kept.size ? head.root : rootAtSize;
  if (root) {
    if (equalBytes(root, kept.root)) return;
    throw new Failed(
      `The first ${kept.size} entries are not the ones that ${file} signs. ` +
        "The log's key has signed two different histories.",
      { file },
    );
  }
  const [older, newer]: [TreeHead, TreeHead] = kept.size < head.size ? [kept, head] : [head, kept];
  if (proof?.from !== older.size || proof.to !== newer.size) {
    throw new CannotCheck(
      `Comparing with ${file} needs a consistency proof from size ${older.size} to ` +
        `${newer.size}. An admin, reviewer or auditor of the portal can fetch it for you from ` +
        `/api/v1/log/consistency?from=${older.size}&to=${newer.size}`,
    );
  }
  if (!verifyConsistency(older, newer, parseHashes(proof.proof, "The consistency proof", {}))) {
    throw new Failed(
      `The proof does not show that the log of ${newer.size} entries continues the one of ` +
        `${older.size}. The history was rewritten since ${file}, or the proof is wrong.`,
      { file },
    );
  }
}
