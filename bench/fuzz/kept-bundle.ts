// The kept bundle, which has nearly every kind of entry, and the means to sign a changed one as the
// holder of a log's key could.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { expect } from "vitest";
import { verify } from "@/lib/audit/verify/verify";
import { fromBase64, toBase64, toHex } from "@/lib/core/base/bytes";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { inclusionRanges } from "@/lib/core/crypto/merkle-proofs";
import { leafHash, nodeHash, subtreesOf } from "@/lib/core/crypto/merkle-tree";
import { ed25519FromSeed } from "@/lib/core/crypto/primitives";
import { noteSigner } from "@/lib/core/crypto/signed-note";
import { readEntryValue } from "@/lib/core/protocol/entries";
import { joinLines, linesOf, signHead, statementOf, unzip } from "@/tests/support/bundles";
import { editValue, valueEdits } from "./mutations";

export const ZIP = readFileSync(new URL("../../tests/release-1/bundle.zip", import.meta.url));
export const KEY = readFileSync(
  new URL("../../tests/release-1/verifier.key", import.meta.url),
  "utf8",
);
export const FILES = await unzip(ZIP);
export const ENTRIES = linesOf(FILES["entries.jsonl"]).map((line) => JSON.parse(line));
export const SIGNER = noteSigner(
  statementOf(FILES).predicate.origin,
  ed25519FromSeed(Buffer.alloc(32, 1)),
);

const { first_index: FIRST, frontier } = JSON.parse(FILES["proof.json"]);
const CONTEXT = linesOf(FILES["context.jsonl"]).map((line) => JSON.parse(line));

const anyEntry = fc
  .tuple(fc.noBias(fc.nat(ENTRIES.length - 1)), valueEdits)
  .map(([at, edits]) => ({ at, entry: editValue(ENTRIES[at], edits, ENTRIES) }));

/**
 * Most changes break an entry's schema, which ends the check early, so most of these are chosen to
 * keep it.
 */
export const changedEntry = fc.oneof(anyEntry, {
  weight: 4,
  arbitrary: anyEntry.filter(
    ({ at, entry }) => !isDeepStrictEqual(entry, ENTRIES[at]) && keepsSchema(entry),
  ),
});

function keepsSchema(entry) {
  try {
    return readEntryValue(entry).entry !== null;
  } catch {
    return false;
  }
}

/**
 * A verdict, whatever the input. A refusal is a sentence of ours that a person can read, and no
 * exception's text.
 */
export async function verdictOn(input) {
  const verdict = await verify({ input, keys: [KEY, SIGNER.verifier.text] });
  if (verdict.status === "verified") return verdict;
  expect(verdict.detail).toMatch(/ [a-z]+ .*\.$/s);
  expect(verdict.detail).not.toMatch(
    /Cannot read prop|is not a function|is not iterable|\[object |out of range|outside the bounds|Invalid (typed )?array|Maximum call stack|: (undefined)?\.$/,
  );
  if (verdict.status === "failed") expect(verdict.file, verdict.detail).not.toBeNull();
  return verdict;
}

/**
 * Links these entries up after the bundle's frontier, and signs the tree. Returns the files that
 * change, and a way to prove an entry.
 */
export function rechain(entries) {
  let prev = ENTRIES[0].prev;
  const lines = entries.map((entry) => {
    const line = canonicalize(entry?.prev === undefined ? entry : { ...entry, prev });
    prev = toHex(leafHash(line));
    return line;
  });
  const size = FIRST + lines.length;
  const known = new Map([
    ...earlierHashes(),
    ...lines.map((line, position) => [
      `${FIRST + position}-${FIRST + position + 1}`,
      leafHash(line),
    ]),
  ]);
  const hashOf = ({ start, end }) => {
    const middle = start + 2 ** Math.ceil(Math.log2(end - start) - 1);
    if (!known.has(`${start}-${end}`)) {
      known.set(
        `${start}-${end}`,
        nodeHash(hashOf({ start, end: middle }), hashOf({ start: middle, end })),
      );
    }
    return known.get(`${start}-${end}`);
  };
  const proofOf = (index) => inclusionRanges(index, size).map(hashOf);
  const checkpoint = signHead({ size, root: hashOf({ start: 0, end: size }) }, SIGNER);
  const context = CONTEXT.map(({ entry }) =>
    JSON.stringify({ entry, proof: proofOf(JSON.parse(entry).index).map(toBase64) }),
  );
  return {
    files: { checkpoint, "entries.jsonl": joinLines(lines), "context.jsonl": joinLines(context) },
    receiptOf: (position) => ({
      line: lines[position],
      index: FIRST + position,
      proof: proofOf(FIRST + position),
      checkpoint,
    }),
  };
}

/**
 * Of the entries before its first, a bundle has only the hashes in its frontier and its context's
 * proofs.
 */
function earlierHashes() {
  const { size } = claimedHead(String(FILES.checkpoint));
  const inFrontier = subtreesOf({ start: 0, end: FIRST }).map(({ level, lastLeaf }, at) => [
    { start: lastLeaf + 1 - 2 ** level, end: lastLeaf + 1 },
    frontier[at],
  ]);
  const inProofs = CONTEXT.flatMap(({ entry, proof }) =>
    inclusionRanges(JSON.parse(entry).index, size).map((range, at) => [range, proof[at]]),
  );
  return [...inFrontier, ...inProofs]
    .filter(([{ end }]) => end <= FIRST)
    .map(([{ start, end }, hash]) => [`${start}-${end}`, fromBase64(hash)]);
}
