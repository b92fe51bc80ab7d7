import { crc32 } from "node:zlib";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { expect, test } from "vitest";
import { asFile, zip } from "@/tests/support/bundles";
import { openZip } from "./open-zip";

const FILES = { "holds.csv": "Denied.\n", "__MACOSX/": null, "tasks.csv": "Approved.\n" };
const PLAIN = { level: 0, dataDescriptor: false };
const [packed, other] = [await zip(FILES, PLAIN), await zip({ "holds.csv": "Approved.\n" }, PLAIN)];

const namesIn = async (bytes) => (await openZip(asFile(bytes))).map(({ name }) => name);
const patched = (patch) => ((copy) => (patch(copy), copy))(Buffer.from(packed));
const headerOf = (name) => packed.indexOf(name) - 30;

/** Takes a file out of the list, and leaves its bytes where they are. */
function unlisted(name) {
  const [start, end] = [packed.lastIndexOf(name) - 46, packed.length - 22];
  const length = 46 + name.length + packed.readUInt16LE(start + 30);
  const copy = patched((bytes) => (bytes.writeUInt16LE(2, end + 8), bytes.writeUInt16LE(2, end + 10), bytes.writeUInt32LE(bytes.readUInt32LE(end + 12) - length, end + 12)));
  return Buffer.concat([copy.subarray(0, start), copy.subarray(start + length)]);
}

async function withUnicodeName(name, unicode) {
  const field = Buffer.concat([Buffer.of(1, 0, 0, 0, 0), Buffer.from(unicode)]);
  field.writeUInt32LE(crc32(name), 1);
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, useUnicodeFileNames: false });
  await writer.add(name, new TextReader("Approved.\n"), { extraField: new Map([[0x7075, new Uint8Array(field)]]) });
  return Buffer.from(await writer.close());
}

test.each([PLAIN, {}, { dataDescriptorSignature: false }, { zip64: true }, { zip64: true, dataDescriptor: false }])("a zip that was packed with %j is read", async (options) => {
  expect(await namesIn(await zip(FILES, options))).toEqual(["holds.csv", "tasks.csv"]);
});

test("a wrapping folder may have a Unicode name beside its plain one", async () => {
  expect(await namesIn(await withUnicodeName("B_cher/holds.csv", "Bücher/holds.csv"))).toEqual(["Bücher/holds.csv"]);
});

test.each([
  ["another zip before it", () => Buffer.concat([other, packed]), /starts with something that is not in its list/],
  ["an unlisted first file", () => unlisted("holds.csv"), /starts with something that is not in its list/],
  ["an unlisted file between two", () => unlisted("__MACOSX/"), /what follows holds\.csv is not in its list/],
  ["an unlisted last file", () => unlisted("tasks.csv"), /what follows __MACOSX\/ is not in its list/],
  ["another name in a file's header", () => patched((bytes) => bytes.write("holds.csv", headerOf("tasks.csv") + 30)), /the header of tasks\.csv/],
  ["another name in a folder's header", () => patched((bytes) => bytes.write("holds.csv", headerOf("__MACOSX/") + 30)), /the header of __MACOSX/],
  ["another size in a folder's header", () => patched((bytes) => bytes.writeUInt32LE(9, headerOf("__MACOSX/") + 18)), /the header of __MACOSX/],
  ["a Unicode name that is another file's", () => withUnicodeName("holds.csv", "tasks.csv"), /tasks\.csv has a second name/],
  ["such a name in the header alone", async () => ((bytes) => (bytes.write("tasks", bytes.indexOf("holds.csv", 31)), bytes))(await withUnicodeName("holds.csv", "holds.csv")), /holds\.csv has a second name/],
  ["a Unicode name that makes a file litter", () => withUnicodeName("holds.csv", "__MACOSX/holds.csv"), /has a second name/],
])("a zip with %s, which tools would unpack differently, is refused", async (_what, bytes, cause) => {
  await expect(namesIn(await bytes())).rejects.toThrow(cause);
});
