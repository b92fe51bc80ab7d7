// The exporter's statement of its last check of the whole log.
import { equalBytes, fromHex } from "@/lib/core/base/bytes";
import { parseTime } from "@/lib/core/base/time";
import { type TreeHead, verifyConsistency } from "@/lib/core/crypto/merkle-proofs";
import { CHECK_LIFETIME, type StatedCheck } from "@/lib/core/protocol/bundle";
import { parseHashes } from "./read-text";
import { Failed } from "./verdict";

const WHAT = "The check of the whole log that attestation.json states";
const WHERE = { file: "attestation.json" };

/** `to` is the period's end, before which no export of it can have been made. */
export function verifyStatedCheck(check: StatedCheck, head: TreeHead, to: string): void {
  const time = parseTime(check.time);
  const usedAt = parseTime(check.used_at);
  if (time === null || usedAt === null || usedAt < time || check.used_at < to) {
    throw new Failed(`${WHAT} has times that cannot be true.`, WHERE);
  }
  if (usedAt - time >= CHECK_LIFETIME) throw new Failed(`${WHAT} was a day old or more.`, WHERE);
  if (!isOfSameLog(check, head)) {
    throw new Failed(`${WHAT} was of another history than the checkpoint's.`, WHERE);
  }
}

export function isOfSameLog({ size, root, proof }: StatedCheck, head: TreeHead): boolean {
  const checked = { size, root: fromHex(root) as TreeHead["root"] };
  if (size === head.size) return equalBytes(checked.root, head.root);
  const hashes = parseHashes(proof, WHAT, WHERE);
  return size < head.size
    ? verifyConsistency(checked, head, hashes)
    : verifyConsistency(head, checked, hashes);
}
