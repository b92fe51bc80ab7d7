/*
 * The Merkle tree of RFC 6962, section 2.1.
 *
 *   leaf = SHA-256(0x00 ‖ data)        node = SHA-256(0x01 ‖ left ‖ right)
 *
 * Any range that a proof needs is covered by a few perfect subtrees, and a perfect subtree never
 * changes once its last leaf is there. So each leaf is stored with the roots of the subtrees that
 * it completes, and nothing is ever rewritten.
 *
 * Sizes can pass 2^32, so this file divides and never shifts.
 */
import type { Bytes } from "@/lib/core/base/bytes";
import { sha256 } from "./primitives";

export const HASH_SIZE = 32;

const LEAF_PREFIX = Uint8Array.of(0);
const NODE_PREFIX = Uint8Array.of(1);

/** The leaves from `start` up to, and not including, `end`. */
export interface LeafRange {
  start: number;
  end: number;
}

/** The perfect subtree of 2^`level` leaves that ends with `lastLeaf`. */
export interface Subtree {
  lastLeaf: number;
  level: number;
}

/**
 * All it takes to go on appending: the roots of the perfect subtrees that cover the tree, left to
 * right.
 */
export interface Frontier {
  size: number;
  hashes: Bytes[];
}

export function leafHash(data: Uint8Array | string): Bytes {
  return sha256(LEAF_PREFIX, data);
}

export function nodeHash(left: Uint8Array, right: Uint8Array): Bytes {
  return sha256(NODE_PREFIX, left, right);
}

/**
 * Grows `frontier` by a leaf. Returns the roots that the leaf completes, by level, itself first.
 */
export function appendLeaf(frontier: Frontier, leaf: Bytes): Bytes[] {
  const completed = [leaf];
  let top = leaf;
  for (let size = frontier.size; size % 2 === 1; size = (size - 1) / 2) {
    const left = frontier.hashes.pop();
    if (!left) throw new Error("The frontier has too few hashes for its size.");
    top = nodeHash(left, top);
    completed.push(top);
  }
  frontier.hashes.push(top);
  frontier.size += 1;
  return completed;
}

/** The root over adjacent perfect subtrees, largest first. */
export function rootOf(subtreeHashes: Bytes[]): Bytes {
  return subtreeHashes.length === 0
    ? sha256()
    : subtreeHashes.reduceRight((right, left) => nodeHash(left, right));
}

export function subtreesOf({ start, end }: LeafRange): Subtree[] {
  const subtrees: Subtree[] = [];
  for (let next = start; next < end;) {
    let level = 0;
    while (2 ** (level + 1) <= end - next) level += 1;
    next += 2 ** level;
    subtrees.push({ lastLeaf: next - 1, level });
  }
  return subtrees;
}
