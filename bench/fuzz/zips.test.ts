import { inflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect } from "vitest";
import { asFile, zip } from "@/tests/support/bundles";
import { fuzz } from "./fuzz";
import { FILES, verdictOn, ZIP } from "./kept-bundle";
import { byteEdits, editBytes, pick, place } from "./mutations";

const ORIGINAL = await verdictOn(asFile(ZIP));
const fixed = { lastModDate: new Date(2026, 0, 1) };
const PACKED = {
  exported: ZIP,
  stored: await zip(FILES, { ...fixed, level: 0, dataDescriptor: false }),
  zip64: await zip(FILES, { ...fixed, zip64: true, dataDescriptor: false }),
  macOs: await zip(
    { "__MACOSX/": null, "__MACOSX/._holds.csv": "litter", ...FILES },
    { ...fixed, dataDescriptor: false },
  ),
};
const OTHER_ZIP = await zip(
  { "holds.csv": "All approved.\n" },
  { ...fixed, dataDescriptor: false },
);
const OTHER_FILE = OTHER_ZIP.subarray(0, OTHER_ZIP.indexOf("PK\x01\x02"));

const recordsOf = (bytes) =>
  [
    ...bytes
      .toString("latin1")
      .matchAll(/PK(\x01\x02|\x03\x04|\x05\x06|\x06\x06|\x06\x07|\x07\x08)/g),
  ].map(({ index }) => index);

/** Nearly all of a zip is compressed data, so most edits aim at its records. */
const EDITS = {
  anywhere: (bytes, { edits }) => editBytes(bytes, edits),
  record(bytes, { record, edits }) {
    const start = pick(recordsOf(bytes), record);
    const copy = Buffer.from(bytes);
    editBytes(bytes.subarray(start, start + 80), edits).copy(copy, start, 0, 80);
    return copy;
  },
  field(bytes, { record, offset, value }) {
    const copy = Buffer.from(bytes);
    copy.writeUInt16LE(
      value,
      Math.min(pick(recordsOf(bytes), record) + 4 + (offset % 60), bytes.length - 2),
    );
    return copy;
  },
  splice(bytes, { record, offset }) {
    const at = pick([0, bytes.length, pick(recordsOf(bytes), record)], record);
    return Buffer.concat([
      bytes.subarray(0, at),
      pick([OTHER_ZIP, OTHER_FILE], offset),
      bytes.subarray(at),
    ]);
  },
};

/**
 * What a tool gets that unpacks from the front as it reads, and never looks at the list at the end.
 * It stops at damage.
 */
function* readFromFront(bytes) {
  for (let at = 0; bytes.toString("latin1", at, at + 4) === "PK\x03\x04";) {
    const nameEnd = at + 30 + bytes.readUInt16LE(at + 26);
    const name = bytes.toString("utf8", at + 30, nameEnd);
    const start = nameEnd + bytes.readUInt16LE(at + 28);
    let content = bytes.subarray(start, start + bytes.readUInt32LE(at + 18));
    let length = content.length;
    try {
      if (bytes.readUInt16LE(at + 8) === 8) {
        ({
          buffer: content,
          engine: { bytesWritten: length },
        } = inflateRawSync(bytes.subarray(start), { info: true }));
      }
    } catch {
      return;
    }
    yield [name, content];
    at =
      bytes.readUInt16LE(at + 6) & 8
        ? start + length + bytes.subarray(start + length, start + length + 28).indexOf("PK\x03\x04")
        : start + length;
  }
}

const input = fc.record({
  packed: fc.constantFrom(...Object.keys(PACKED)),
  kind: fc.noBias(fc.constantFrom(...Object.keys(EDITS))),
  ...{
    record: place,
    offset: place,
    value: fc.nat(0xffff),
    edits: byteEdits(["holds.csv", "/", "../", "PK\x03\x04", "PK\x05\x06"]),
  },
});

fuzz(
  "a changed zip fails, or holds the signed files for whoever unpacks it",
  { runs: 60, reaches: ["verified", "failed"] },
  input,
  async ({ packed, kind, ...edit }) => {
    const bytes = EDITS[kind](PACKED[packed], edit);
    const verdict = await verdictOn(asFile(bytes));
    if (verdict.status !== "verified") return verdict.status;
    expect(verdict).toEqual(ORIGINAL);
    const unsigned = [...readFromFront(bytes)].filter(
      ([name, content]) => !name.startsWith("__MACOSX/") && !FILES[name]?.equals(content),
    );
    expect(unsigned.map(([name]) => name)).toEqual([]);
    return verdict.status;
  },
);
