/*
 * Inclusion and consistency proofs of RFC 6962, sections 2.1.1 and 2.1.2.
 *
 * A proof is the roots of a list of leaf ranges, from the bottom of the tree upward. The list
 * follows from the sizes alone, so the prover and the verifier share it.
 */
import { type Bytes, equalBytes } from "@/lib/core/base/bytes";
import { HASH_SIZE, type LeafRange, nodeHash } from "./merkle-tree";

export interface TreeHead {
  size: number;
  root: Bytes;
}

export function inclusionRanges(index: number, size: number): LeafRange[] {
  return descend(size, index, (range) => range.end - range.start === 1).siblings;
}

export function consistencyRanges(oldSize: number, newSize: number): LeafRange[] {
  if (oldSize === 0 || oldSize === newSize) return [];
  const { reached, siblings } = descend(newSize, oldSize - 1, (range) => range.end === oldSize);
  // A subtree that starts at 0 is the whole old tree, whose root the verifier has.
  return reached.start === 0 ? siblings : [reached, ...siblings];
}

export function verifyInclusion(
  leaf: Bytes,
  index: number,
  proof: Bytes[],
  head: TreeHead,
): boolean {
  if (!isCount(index) || !isCount(head.size) || index >= head.size || leaf.length !== HASH_SIZE) {
    return false;
  }
  const steps = pairWithRanges(proof, inclusionRanges(index, head.size));
  if (!steps) return false;
  let root = leaf;
  for (const { range, hash } of steps) {
    root = range.start > index ? nodeHash(root, hash) : nodeHash(hash, root);
  }
  return equalBytes(root, head.root);
}

/** False for an empty old tree: every log extends it, so there is nothing to show. */
export function verifyConsistency(older: TreeHead, newer: TreeHead, proof: Bytes[]): boolean {
  if (!isCount(older.size) || !isCount(newer.size) || older.size === 0 || older.size > newer.size) {
    return false;
  }
  const steps = pairWithRanges(proof, consistencyRanges(older.size, newer.size));
  if (!steps) return false;
  let oldRoot = older.root;
  let newRoot = older.root;
  for (const { range, hash } of steps) {
    if (range.end === older.size) {
      oldRoot = hash;
      newRoot = hash;
    } else if (range.end < older.size) {
      oldRoot = nodeHash(hash, oldRoot);
      newRoot = nodeHash(hash, newRoot);
    } else {
      newRoot = nodeHash(newRoot, hash);
    }
  }
  return equalBytes(oldRoot, older.root) && equalBytes(newRoot, newer.root);
}

/**
 * Walks from the root toward `leaf` until `stopAt`, and lists the branches not taken, lowest first.
 */
function descend(
  size: number,
  leaf: number,
  stopAt: (range: LeafRange) => boolean,
): { reached: LeafRange; siblings: LeafRange[] } {
  const siblings: LeafRange[] = [];
  let reached: LeafRange = { start: 0, end: size };
  while (!stopAt(reached)) {
    let width = 1;
    while (width * 2 < reached.end - reached.start) width *= 2;
    const left = { start: reached.start, end: reached.start + width };
    const right = { start: left.end, end: reached.end };
    siblings.unshift(leaf < left.end ? right : left);
    reached = leaf < left.end ? left : right;
  }
  return { reached, siblings };
}

function pairWithRanges(
  proof: Bytes[],
  ranges: LeafRange[],
): { range: LeafRange; hash: Bytes }[] | null {
  const steps = ranges.flatMap((range, position) => {
    const hash = proof[position];
    return hash?.length === HASH_SIZE ? [{ range, hash }] : [];
  });
  return steps.length === ranges.length && proof.length === ranges.length ? steps : null;
}

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0;
}
