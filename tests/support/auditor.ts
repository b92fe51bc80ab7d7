// A verifier written from the published formats with node:crypto alone, so that it cannot share a
// mistake with the portal.
import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";

const sha256 = (...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();
export const node = (left, right) => sha256(Buffer.of(1), left, right);
const fromBase64 = (text) => Buffer.from(text, "base64");

export const entryHash = (line) => sha256(Buffer.of(0), line);

export function openCheckpoint(checkpoint, verifierKey) {
  const [, origin, keyId, encodedKey] = /^([^\s+]+)\+([0-9a-f]{8})\+(\S+)$/.exec(verifierKey);
  const typedKey = fromBase64(encodedKey);
  assert.equal(typedKey[0], 1);
  assert.equal(sha256(`${origin}\n`, typedKey).toString("hex", 0, 4), keyId);
  const [, text, name, size, root, signer, encoded] =
    /^((\S+)\n(\d+)\n(\S+)\n)\n— (\S+) (\S+)\n$/.exec(checkpoint);
  const signature = fromBase64(encoded);
  assert.deepEqual([name, signer, signature.toString("hex", 0, 4)], [origin, origin, keyId]);
  const key = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: typedKey.toString("base64url", 1) },
  });
  assert(verify(null, Buffer.from(text), key, signature.subarray(4)), "bad signature");
  return { size: Number(size), root: fromBase64(root) };
}

export function rootOf(lines) {
  if (lines.length === 1) return entryHash(lines[0]);
  const half = 2 ** Math.ceil(Math.log2(lines.length) - 1);
  return node(rootOf(lines.slice(0, half)), rootOf(lines.slice(half)));
}

/** Returns the entries, parsed. */
export function verifyChain(lines, head) {
  const entries = lines.map((line) => JSON.parse(line));
  for (const [index, entry] of entries.entries()) {
    assert.equal(lines[index], canonical(entry));
    assert.deepEqual(
      Object.keys(entry).filter((key) => key !== "clock"),
      ["actor", "data", "index", "prev", "time", "type", "v"],
    );
    assert.deepEqual(
      [entry.v, entry.index, entry.prev],
      [1, index, index === 0 ? "0".repeat(64) : entryHash(lines[index - 1]).toString("hex")],
    );
    assert.match(entry.time, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/);
    assert(index === 0 || entry.time > entries[index - 1].time, `time does not rise at ${index}`);
  }
  assert.deepEqual({ size: lines.length, root: rootOf(lines) }, head);
  return entries;
}

/** Returns the entry's line. */
export function verifyReceipt(receipt, verifierKey) {
  const [, extra, index, proof, checkpoint] =
    /^c2sp\.org\/tlog-proof@v1\nextra (\S+)\nindex (\d+)\n((?:\S+\n)*)\n([^]+)$/.exec(receipt);
  const head = openCheckpoint(checkpoint, verifierKey);
  const { whole } = climb(
    Number(index),
    head.size - 1,
    entryHash(fromBase64(extra)),
    proof.split("\n").slice(0, -1).map(fromBase64),
  );
  assert(whole.equals(head.root), "the proof does not give the root");
  return fromBase64(extra).toString();
}

/** RFC 9162, section 2.1.4.2. */
export function isConsistent(older, newer, proof) {
  if (older.size === newer.size) return proof.length === 0 && older.root.equals(newer.root);
  const [start, ...path] = [
    ...(Number.isInteger(Math.log2(older.size)) ? [older.root] : []),
    ...proof.map(fromBase64),
  ];
  let place = older.size - 1;
  let last = newer.size - 1;
  while (place & 1) {
    place = place >> 1;
    last = last >> 1;
  }
  const { whole, leftPart } = climb(place, last, start, path);
  return leftPart.equals(older.root) && whole.equals(newer.root);
}

/**
 * Reads the whole log through the API, as an auditor would, and returns its verified entries.
 * Nothing may be writing meanwhile.
 */
export async function audit(person) {
  const head = openCheckpoint(
    (await person.get("/api/v1/log/checkpoint")).body,
    (await person.get("/api/v1/log/key")).body,
  );
  return verifyChain(await readLines(person), head);
}

export async function readLines(person) {
  const lines = [];
  for (let cursor = ""; cursor !== null;) {
    const { body } = await person.get(`/api/v1/log/entries?limit=200&cursor=${cursor}`);
    lines.push(...body.items.map((item) => item.line));
    cursor = body.next_cursor;
  }
  return lines.reverse();
}

/** RFC 9162, section 2.1.3.2. */
function climb(place, last, start, path) {
  let whole = start;
  let leftPart = start;
  for (const hash of path) {
    assert(last > 0, "the proof is too long");
    if (place & 1 || place === last) {
      whole = node(hash, whole);
      leftPart = node(hash, leftPart);
      while (place > 0 && !(place & 1)) {
        place = place >> 1;
        last = last >> 1;
      }
    } else {
      whole = node(whole, hash);
    }
    place = place >> 1;
    last = last >> 1;
  }
  assert(last === 0, "the proof is too short");
  return { whole, leftPart };
}

function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}
