import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { toHex } from "@/lib/core/base/bytes";
import {
  consistencyRanges,
  inclusionRanges,
  verifyConsistency,
  verifyInclusion,
} from "./merkle-proofs";
import { appendLeaf, leafHash, rootOf, subtreesOf } from "./merkle-tree";

const LARGEST = 33;
const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const sizes = upTo(LARGEST).map((index) => index + 1);

// The recursive definitions of RFC 6962, section 2.1.
const hash = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
const split = (count) => 2 ** Math.ceil(Math.log2(count) - 1);
const leaves = upTo(LARGEST).map((index) => hash(Buffer.of(0), Buffer.from(`leaf ${index}`)));

function treeHash(list) {
  const k = split(list.length);
  return list.length === 1
    ? list[0]
    : hash(Buffer.of(1), treeHash(list.slice(0, k)), treeHash(list.slice(k)));
}

function path(m, list) {
  if (list.length === 1) return [];
  const k = split(list.length);
  return m < k
    ? [...path(m, list.slice(0, k)), treeHash(list.slice(k))]
    : [...path(m - k, list.slice(k)), treeHash(list.slice(0, k))];
}

function subproof(m, list, isWhole) {
  if (m === list.length) return isWhole ? [] : [treeHash(list)];
  const k = split(list.length);
  return m <= k
    ? [...subproof(m, list.slice(0, k), isWhole), treeHash(list.slice(k))]
    : [...subproof(m - k, list.slice(k), false), treeHash(list.slice(0, k))];
}

const frontier = { size: 0, hashes: [] };
const stored = upTo(LARGEST).map((index) => appendLeaf(frontier, leafHash(`leaf ${index}`)));
const storedRoot = (range) =>
  rootOf(subtreesOf(range).map(({ lastLeaf, level }) => stored[lastLeaf][level]));
const headAt = (size) => ({ size, root: treeHash(leaves.slice(0, size)) });
const flipped = (bytes) => bytes.map((byte, position) => (position === 31 ? byte ^ 1 : byte));

function corruptionsOf(proof) {
  const atEachPlace = proof.flatMap((step, at) => [
    proof.with(at, flipped(step)),
    proof.with(at, step.subarray(1)),
    proof.toSpliced(at, 1),
  ]);
  return [...atEachPlace, [...proof, leaves[0]], [leaves[0], ...proof]];
}

test("the empty tree's root is the hash of nothing", () => {
  expect(toHex(rootOf([]))).toBe(
    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
  );
});

describe.each(sizes)("a tree of %i", (size) => {
  const head = headAt(size);

  test("proves every leaf, and no corrupted proof, leaf, place or root", () => {
    expect(toHex(storedRoot({ start: 0, end: size }))).toBe(toHex(head.root));
    for (const index of upTo(size)) {
      const leaf = leaves[index];
      const proof = inclusionRanges(index, size).map(storedRoot);
      expect(proof.map(toHex)).toEqual(path(index, leaves.slice(0, size)).map(toHex));
      expect(upTo(size + 1).filter((place) => verifyInclusion(leaf, place, proof, head))).toEqual([
        index,
      ]);
      expect(corruptionsOf(proof).filter((bad) => verifyInclusion(leaf, index, bad, head))).toEqual(
        [],
      );
      expect(verifyInclusion(flipped(leaf), index, proof, head)).toBe(false);
      expect(verifyInclusion(leaf, index, proof, { size, root: flipped(head.root) })).toBe(false);
    }
  });

  test("continues every earlier size, and by no corrupted proof or root", () => {
    for (const older of sizes.slice(0, size).map(headAt)) {
      const proof = consistencyRanges(older.size, size).map(storedRoot);
      expect(proof.map(toHex)).toEqual(
        subproof(older.size, leaves.slice(0, size), true).map(toHex),
      );
      expect(verifyConsistency(older, head, proof)).toBe(true);
      expect(verifyConsistency(head, older, proof)).toBe(older.size === size);
      expect(corruptionsOf(proof).filter((bad) => verifyConsistency(older, head, bad))).toEqual([]);
      expect(verifyConsistency({ ...older, root: flipped(older.root) }, head, proof)).toBe(false);
      expect(verifyConsistency(older, { size, root: flipped(head.root) }, proof)).toBe(false);
    }
  });
});

test.each([-1, 0.5, NaN, Infinity, 2 ** 64])("%d is refused as a place or a size", (count) => {
  const { root } = headAt(1);
  expect(verifyInclusion(root, count, [], { size: 1, root })).toBe(false);
  expect(verifyInclusion(root, 0, [], { size: count, root })).toBe(false);
  expect(verifyConsistency({ size: count, root }, { size: count, root }, [])).toBe(false);
});

test("a proof in a tree past 2^32 leaves covers all other leaves with a few stored hashes", () => {
  const size = 2 ** 40 + 12_345;
  const subtrees = inclusionRanges(2 ** 33 + 7, size).flatMap(subtreesOf);
  expect(subtrees.reduce((covered, { level }) => covered + 2 ** level, 0)).toBe(size - 1);
  expect(subtrees).toHaveLength(40 + 6);
});
