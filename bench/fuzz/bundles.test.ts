import fc from "fast-check";
import { expect } from "vitest";
import { asFile, joinLines, linesOf, resign, zip } from "@/tests/support/bundles";
import { fuzz } from "./fuzz";
import { changedEntry, ENTRIES, FILES, rechain, SIGNER, verdictOn, ZIP } from "./kept-bundle";
import { byteEdits, editBytes, editValue, pick, place, valueEdits } from "./mutations";

const ORIGINAL = await verdictOn(asFile(ZIP));
const NAMES = Object.keys(FILES);
const check = async (files) => verdictOn(asFile(await zip(files, { level: 0 })));
const isSame = (files, name) => Buffer.from(files[name]).equals(FILES[name]);

const fileEdit = fc.oneof(
  fc.record({ name: fc.noBias(fc.constantFrom(...NAMES)), bytes: byteEdits() }),
  fc.record({
    name: fc.noBias(
      fc.constantFrom(...NAMES.filter((name) => /\.jsonl?$/.test(name) && name !== "report.json")),
    ),
    line: place,
    values: valueEdits,
  }),
);

function edited({ name, bytes, line, values }) {
  if (bytes) return { ...FILES, [name]: editBytes(FILES[name], bytes) };
  const all = name.endsWith(".jsonl")
    ? linesOf(FILES[name]).map((text) => JSON.parse(text))
    : [JSON.parse(FILES[name])];
  return {
    ...FILES,
    [name]: joinLines(
      all
        .with(line % all.length, editValue(pick(all, line), values, all))
        .map((value) => JSON.stringify(value)),
    ),
  };
}

fuzz(
  "a bundle with a changed file fails",
  { runs: 25, reaches: ["failed"] },
  fileEdit,
  async (edit) => {
    const files = edited(edit);
    const verdict = await check(files);
    // The signature covers the statement in attestation.json, and not the spelling of what wraps
    // it.
    if (verdict.status === "verified" && edit.name === "attestation.json") {
      expect(JSON.parse(files[edit.name]).payload).toBe(JSON.parse(FILES[edit.name]).payload);
    } else expect(verdict.status).toBe(isSame(files, edit.name) ? "verified" : "failed");
    if (verdict.status === "verified") expect(verdict).toEqual(ORIGINAL);
    return verdict.status;
  },
);

fuzz(
  "signing a changed file anew does not change what a bundle says",
  { runs: 25, reaches: ["failed"] },
  fileEdit.filter(({ name }) => name !== "attestation.json"),
  async (edit) => {
    const files = edited(edit);
    const { status, detail } = await check(resign(files, SIGNER));
    if (status !== "verified") return status;
    expect(detail).toBe(ORIGINAL.detail);
    if (/\.csv$|^report\.json$|^entries/.test(edit.name)) {
      expect(isSame(files, edit.name)).toBe(true);
    }
    return status;
  },
);

fuzz(
  "any statement that the key signed gets a verdict",
  { runs: 15, reaches: ["failed"] },
  fc.tuple(fc.boolean(), valueEdits),
  async ([isWhole, changes]) => {
    const edit = (statement) =>
      isWhole
        ? editValue(statement, changes)
        : { ...statement, predicate: editValue(statement.predicate, changes) };
    const { status, detail } = await check(resign(FILES, SIGNER, edit));
    if (status === "verified") expect(detail).toBe(ORIGINAL.detail);
    return status;
  },
);

fuzz(
  "any history that the key signed gets a verdict",
  { runs: 25, reaches: ["failed at entries.jsonl", "failed at the report"] },
  changedEntry,
  async ({ at, entry }) => {
    const { files } = rechain(ENTRIES.with(at, entry));
    const { status, file } = await check(resign({ ...FILES, ...files }, SIGNER));
    // The report names the root, so it is no longer the one that these entries give.
    if (!isSame(files, "entries.jsonl")) expect(status).toBe("failed");
    return file ? `${status} at ${file.replace(/.*\.csv$|report\.json/, "the report")}` : status;
  },
);
