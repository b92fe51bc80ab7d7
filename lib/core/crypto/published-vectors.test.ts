// The vectors are other people's data, so they stay outside the project, in the folder that
// HOLDPOINT_VECTORS names.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import canonicalize from "canonicalize";
import { describe, expect, test } from "vitest";
import { verifyConsistency, verifyInclusion } from "./merkle-proofs";

const folder = process.env.HOLDPOINT_VECTORS;
const bytes = (text) => Buffer.from(text ?? "", "base64");

function casesOf(file) {
  return readFileSync(join(folder, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

describe.skipIf(!folder)("the published vectors", () => {
  test("of inclusion proofs are accepted and refused as they say", () => {
    const cases = casesOf("merkle-inclusion.jsonl");
    const accepted = cases.filter((c) =>
      verifyInclusion(bytes(c.leafHash), c.leafIdx, (c.proof ?? []).map(bytes), {
        size: c.treeSize,
        root: bytes(c.root),
      }),
    );
    expect(accepted).toEqual(cases.filter((c) => !c.wantErr));
    expect([cases.length, accepted.length]).toEqual([98, 6]);
  });

  test("of consistency proofs are accepted and refused as they say", () => {
    const cases = casesOf("merkle-consistency.jsonl");
    const accepted = cases.filter((c) =>
      verifyConsistency(
        { size: c.size1, root: bytes(c.root1) },
        { size: c.size2, root: bytes(c.root2) },
        (c.proof ?? []).map(bytes),
      ),
    );
    expect(accepted).toEqual(cases.filter((c) => !c.wantErr));
    expect([cases.length, accepted.length]).toEqual([98, 6]);
  });

  test("of canonical JSON come out byte for byte", () => {
    const cases = casesOf("canonical-json.jsonl");
    expect(cases.map(({ input }) => canonicalize(JSON.parse(input)))).toEqual(
      cases.map(({ output }) => output),
    );
  });
});
