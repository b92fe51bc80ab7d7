import { crc32, deflateRawSync } from "node:zlib";
import {
  TextReader,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";
import { expect, test } from "vitest";
import { asFile, zip } from "@/tests/support/bundles";
import { openZip } from "./open-zip";

const FILES = { "holds.csv": "Denied.\n", "__MACOSX/": null, "tasks.csv": "Approved.\n" };
const PLAIN = { level: 0, dataDescriptor: false };
const packed = await zip(FILES, PLAIN);
const other = await zip({ "holds.csv": "Approved.\n" }, PLAIN);

const namesIn = async (bytes) => (await openZip(asFile(bytes))).map(({ name }) => name);
function patched(patch) {
  const copy = Buffer.from(packed);
  patch(copy);
  return copy;
}
const headerOf = (name) => packed.indexOf(name) - 30;

/** Takes a file out of the list, and leaves its bytes where they are. */
function unlisted(name) {
  const start = packed.lastIndexOf(name) - 46;
  const end = packed.length - 22;
  const length = 46 + name.length + packed.readUInt16LE(start + 30);
  const copy = patched((bytes) => {
    bytes.writeUInt16LE(2, end + 8);
    bytes.writeUInt16LE(2, end + 10);
    bytes.writeUInt32LE(bytes.readUInt32LE(end + 12) - length, end + 12);
  });
  return Buffer.concat([copy.subarray(0, start), copy.subarray(start + length)]);
}

async function withUnicodeName(name, unicode) {
  const field = Buffer.concat([Buffer.of(1, 0, 0, 0, 0), Buffer.from(unicode)]);
  field.writeUInt32LE(crc32(name), 1);
  const writer = new ZipWriter(new Uint8ArrayWriter(), {
    useWebWorkers: false,
    useUnicodeFileNames: false,
  });
  await writer.add(name, new TextReader("Approved.\n"), {
    extraField: new Map([[0x7075, new Uint8Array(field)]]),
  });
  return Buffer.from(await writer.close());
}

/**
 * A zip whose one entry has `content`, then a descriptor and a whole second file, all within its
 * listed size.
 */
async function hiding(
  name,
  content,
  { method = 8, hidden = other.subarray(0, other.indexOf("PK\x01\x02")) } = {},
) {
  const data = method === 8 ? deflateRawSync(content) : Buffer.from(content);
  const descriptor = Buffer.from(
    Uint32Array.of(0x08074b50, crc32(content), data.length, content.length).buffer,
  );
  const all = hidden ? Buffer.concat([data, descriptor, hidden]) : data;
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  const options = {
    passThrough: true,
    compressionMethod: method,
    uncompressedSize: method === 8 ? content.length : all.length,
    signature: crc32(method === 8 ? content : all),
    dataDescriptor: true,
  };
  // The writer would drop a folder's data.
  const draft = name.replace(/\/$/, "|");
  await writer.add(draft, new Uint8ArrayReader(new Uint8Array(all)), options);
  return Buffer.from(
    Buffer.from(await writer.close())
      .toString("latin1")
      .replaceAll(draft, name),
    "latin1",
  );
}

async function unpackSigned(bytes) {
  for (const file of await openZip(asFile(bytes))) {
    if (file.name.endsWith(".csv")) for await (const chunk of file.chunks()) void chunk;
  }
}

test.each([
  ["a folder", "folder/", ""],
  ["litter", "__MACOSX/._holds.csv", "litter"],
  ["a .DS_Store", ".DS_Store", "litter"],
  ["a signed file", "tasks.csv", "Approved.\n"],
  ["stored litter", ".DS_Store", "litter", 0],
])("a file that hides in the data of %s is found", async (_where, name, content, method) => {
  await unpackSigned(await hiding(name, content, { method, hidden: null }));
  await expect(unpackSigned(await hiding(name, content, { method }))).rejects.toThrow(
    /cannot be unpacked|another file inside/,
  );
});

test("a header's Zip64 size must be the listed one", async () => {
  const bytes = await zip(FILES, { ...PLAIN, zip64: true });
  bytes.writeUInt32LE(0, bytes.indexOf(Buffer.of(1, 0, 16, 0), 30) + 12);
  await expect(namesIn(bytes)).rejects.toThrow(/the header of holds\.csv/);
});

test("litter is not unpacked without end", async () => {
  await expect(namesIn(await zip({ ".DS_Store": Buffer.alloc(17 * 2 ** 20) }))).rejects.toThrow(
    "larger than 16 MiB",
  );
});

test.each([
  PLAIN,
  {},
  { dataDescriptorSignature: false },
  { zip64: true },
  { zip64: true, dataDescriptor: false },
])("a zip that was packed with %j is read", async (options) => {
  expect(await namesIn(await zip(FILES, options))).toEqual(["holds.csv", "tasks.csv"]);
});

test("a wrapping folder may have a Unicode name beside its plain one", async () => {
  expect(await namesIn(await withUnicodeName("B_cher/holds.csv", "Bücher/holds.csv"))).toEqual([
    "Bücher/holds.csv",
  ]);
});

test.each([
  [
    "another zip before it",
    () => Buffer.concat([other, packed]),
    /starts with something that is not in its list/,
  ],
  [
    "an unlisted first file",
    () => unlisted("holds.csv"),
    /starts with something that is not in its list/,
  ],
  [
    "an unlisted file between two",
    () => unlisted("__MACOSX/"),
    /what follows holds\.csv is not in its list/,
  ],
  [
    "an unlisted last file",
    () => unlisted("tasks.csv"),
    /what follows __MACOSX\/ is not in its list/,
  ],
  [
    "another name in a file's header",
    () => patched((bytes) => bytes.write("holds.csv", headerOf("tasks.csv") + 30)),
    /the header of tasks\.csv/,
  ],
  [
    "another name in a folder's header",
    () => patched((bytes) => bytes.write("holds.csv", headerOf("__MACOSX/") + 30)),
    /the header of __MACOSX/,
  ],
  [
    "another size in a folder's header",
    () => patched((bytes) => bytes.writeUInt32LE(9, headerOf("__MACOSX/") + 18)),
    /the header of __MACOSX/,
  ],
  [
    "a Zip64 mark in a header that has no such field",
    () => patched((bytes) => bytes.writeUInt32LE(0xffffffff, 18)),
    /the header of holds/,
  ],
  [
    "a Unicode name that is another file's",
    () => withUnicodeName("holds.csv", "tasks.csv"),
    /tasks\.csv has a second name/,
  ],
  [
    "such a name in the header alone",
    async () => {
      const bytes = await withUnicodeName("holds.csv", "holds.csv");
      bytes.write("tasks", bytes.indexOf("holds.csv", 31));
      return bytes;
    },
    /holds\.csv has a second name/,
  ],
  [
    "a Unicode name that makes a file litter",
    () => withUnicodeName("holds.csv", "__MACOSX/holds.csv"),
    /has a second name/,
  ],
])(
  "a zip with %s, which tools would unpack differently, is refused",
  async (_what, bytes, cause) => {
    await expect(namesIn(await bytes())).rejects.toThrow(cause);
  },
);
