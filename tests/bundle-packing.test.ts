import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CannotCheck } from "@/lib/audit/verify/verdict";
import { verdictOf, verify } from "@/lib/audit/verify/verify";
import { inputAt } from "@/lib/cli/audit/read-input";
import { asFile, exportBundle, resign, signerOf, zip } from "./support/bundles";
import { holdRecord, withCommand } from "./support/callers";
import { scratchFolder } from "./support/installation";
import { startPortal } from "./support/portal";

const MIB = 1024 * 1024;

let t, files, exported, keys;
beforeAll(async () => {
  t = await startPortal();
  await t.openHold(await t.addGate(), holdRecord(withCommand("rm -rf /srv")));
  ({ files, zip: exported } = await exportBundle(t.admin));
  keys = [signerOf(t).verifier.text];
});
afterAll(() => t.close());

const check = (bytes) => verify({ input: asFile(bytes), keys });
const checkPath = (path) => inputAt(path).then((input) => verify({ input, keys }), verdictOf);
const failure = (detail, file) => ({
  status: "failed",
  detail: expect.stringMatching(detail),
  ...(file && { file }),
});
const under = (prefix, some = files) =>
  Object.fromEntries(Object.entries(some).map(([name, content]) => [prefix + name, content]));
const asMacOs = () => ({
  ".DS_Store": "litter",
  ...under("Bücher 2026/"),
  "Bücher 2026/.DS_Store": "litter",
  ...under("__MACOSX/Bücher 2026/._"),
});

function folderOf(contents) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Renames a file inside a zip, to a name of the same length that a zip writer would refuse. */
const renamed = (bytes, from, to) =>
  Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");
/** Where a file's record starts in the zip's own list. */
const listing = (bytes, name) => bytes.lastIndexOf(name) - 46;

test.each([
  ["as it was unzipped", () => files],
  ["inside another folder", () => under("bundle/")],
  ["with the litter of macOS", asMacOs],
])("a folder verifies %s", async (_how, contents) => {
  expect(await checkPath(folderOf(contents()))).toMatchObject({ status: "verified" });
});

test.each([
  [
    "by Windows Explorer",
    () =>
      zip(
        { "bundle/": null, ...under("bundle/") },
        { msDosCompatible: true, dataDescriptor: false },
      ),
  ],
  [
    "by PowerShell, with backslashes",
    async () => renamed(await zip({ "bundle|": "", ...under("bundle|") }), "bundle|", "bundle\\"),
  ],
  ["by macOS", () => zip({ "__MACOSX/": null, "Bücher 2026/": null, ...asMacOs() })],
  ["from within, as ./", () => zip(under("./"))],
  [
    "in another order, uncompressed",
    () => zip(Object.fromEntries(Object.entries(files).reverse()), { level: 0 }),
  ],
  ["as Zip64", () => zip(files, { zip64: true })],
])("a folder that was zipped again %s verifies", async (_how, pack) => {
  expect(await check(await pack())).toMatchObject({ status: "verified" });
});

test.each([
  [
    "a changed file",
    () => ({ ...under("bundle/"), "bundle/holds.csv": "" }),
    /holds\.csv was changed/,
  ],
  [
    "a file of the auditor's own",
    () => ({ ...files, "notes.txt": "" }),
    /notes\.txt is not listed/,
  ],
  [
    "a file beside the wrapping folder",
    () => ({ ...under("bundle/"), "holds.csv": "" }),
    /at the top, or in one folder/,
  ],
  ["two wrapping folders", () => under("a/b/"), /at the top, or in one folder/],
  ["the zip itself", () => ({ "bundle.zip": exported }), /attestation\.json is missing/],
  ["nothing", () => ({}), /attestation\.json is missing/],
  [
    "over a thousand files",
    () => Object.fromEntries(Array.from({ length: 1001 }, (_, number) => [`file-${number}`, ""])),
    /more than 1000 files/,
  ],
])("a folder or zip with %s fails", async (_what, contents, detail) => {
  expect(await checkPath(folderOf(contents()))).toMatchObject(failure(detail));
  expect(await check(await zip(contents(), { level: 0 }))).toMatchObject(failure(detail));
});

test("a folder is not searched deeply, nor through links", async () => {
  expect(await checkPath(folderOf(under("a/b/c/d/")))).toMatchObject(
    failure(/nested deeper/, "a/b/c/d"),
  );
  const folder = folderOf(files);
  symlinkSync(folder, join(folder, "loop"));
  expect(await checkPath(folder)).toMatchObject(failure(/a link/, "loop"));
});

test("a file that is not there, or stops being readable, is not called a forgery", async () => {
  expect(await checkPath(join(scratchFolder(), "absent.zip"))).toMatchObject({
    status: "unchecked",
    detail: expect.stringContaining("There is no file"),
  });
  const source = asFile(exported);
  let reads = 0;
  await verify({
    input: {
      ...source,
      read: (...range) => {
        reads += 1;
        return source.read(...range);
      },
    },
    keys,
  });
  expect(reads).toBeGreaterThan(12);
  for (let failing = 0; failing < reads; failing += 1) {
    let done = 0;
    const read = (...range) =>
      done++ >= failing
        ? Promise.reject(new CannotCheck("The disk is gone."))
        : source.read(...range);
    expect(await verify({ input: { ...source, read }, keys }), `read ${failing}`).toMatchObject({
      status: "unchecked",
      detail: "The disk is gone.",
    });
  }
});

test.each([
  ["an empty file", () => "", /not a bundle, a receipt or a checkpoint/],
  ["a saved sign-in page", () => "<!doctype html>", /not a bundle, a receipt or a checkpoint/],
  ["the PDF alone", () => files["report.pdf"], /neither a zip file nor text/],
  ["a large file of another kind", () => Buffer.alloc(2 * MIB), /not a zip file, and is larger/],
  ["a zip's first two bytes", () => "PK", /not a zip file that can be read/],
  [
    "half a download",
    () => exported.subarray(0, exported.length >> 1),
    /not a zip file that can be read.*cut short/,
  ],
  [
    "a zip without its last bytes",
    () => exported.subarray(0, -10),
    /not a zip file that can be read/,
  ],
  [
    "a zip with a hole",
    () =>
      Buffer.from(exported).fill(
        0xff,
        exported.indexOf("entries.jsonl") + 100,
        exported.indexOf("entries.jsonl") + 200,
      ),
    /entries\.jsonl/,
  ],
  [
    "a zip with a password",
    () => zip(files, { password: "secret", zipCrypto: true }),
    /cannot be unpacked.*encrypted/,
  ],
])("%s is refused with its cause", async (_what, bytes, detail) => {
  expect(await check(await bytes())).toMatchObject(failure(detail));
});

test("damage to any part of a zip ends in a verdict, and never in a crash or a hang", async () => {
  const list = exported.indexOf("PK\x01\x02");
  const places = [
    ...Array.from({ length: 40 }, (_, step) => Math.floor((step * list) / 40)),
    ...Array.from({ length: 46 }, (_, step) => list + step),
    ...Array.from({ length: 22 }, (_, step) => exported.length - 1 - step),
  ];
  const statuses = new Set();
  for (const place of places) {
    statuses.add((await check(exported.with(place, exported[place] ^ 0xff))).status);
  }
  // Some bytes, such as a file's date, are not signed and change nothing.
  expect([...statuses].sort()).toEqual(["failed", "verified"]);
});

test.each([
  ["under the same name", "holds.csX", "holds.csv", () => {}],
  [
    "marked as a folder",
    "holds.csX",
    "holds.csv",
    (bytes) => bytes.writeUInt32LE(0x41ed0010, listing(bytes, "holds.csv") + 38),
  ],
  [
    "by way of the folder that is ignored",
    "__MACOSX/XX/holds.csv",
    "__MACOSX/../holds.csv",
    () => {},
  ],
])(
  "a second holds.csv, which another tool would unzip over the first, cannot come in %s",
  async (_how, draftName, name, patch) => {
    const bytes = renamed(await zip({ ...files, [draftName]: "All approved.\n" }), draftName, name);
    patch(bytes);
    expect(await check(bytes)).toMatchObject(failure(/holds\.csv|zip file that can be read/));
  },
);

test.each([
  ["attestation.json", " ", /larger than 1 MiB/],
  ["checkpoint", " ", /larger than 1 MiB/],
  ["proof.json", " ", /larger than 1 MiB/],
  ["entries.jsonl", " ", /longer than 8 MiB/],
  ["entries.jsonl", "\n", /not valid JSON/],
  ["context.jsonl", " ", /longer than 8 MiB/],
  ["envelopes.jsonl", " ", /longer than 8 MiB/],
  ["holds.csv", " ", /was changed/],
  ["report.pdf", " ", /larger than 64 MiB/],
])("a huge %s of %j is refused before most of it is read", async (name, filler, detail) => {
  const chunk = Buffer.alloc(MIB, filler);
  let read = 0;
  async function* endless() {
    for (; read < 100; read += 1) yield chunk;
  }
  const listed = Object.entries(files).map(([other, bytes]) =>
    other === name
      ? { name, size: 2 ** 40, chunks: endless }
      : { name: other, size: bytes.length, chunks: () => [bytes] },
  );
  expect(await verify({ input: { name: "bundle", files: listed }, keys })).toMatchObject(
    failure(detail, name),
  );
  expect(read).toBeLessThan(10);
});

test("a zip bomb is refused, also when it lies about its size", async () => {
  const bytes = await zip({ ...files, "attestation.json": Buffer.alloc(16 * MIB, " ") });
  expect(await check(bytes)).toMatchObject(failure(/larger than 1 MiB/, "attestation.json"));
  bytes.writeUInt32LE(1000, listing(bytes, "attestation.json") + 24);
  expect(await check(bytes)).toMatchObject(failure(/cannot be unpacked/, "attestation.json"));
});

test.each(["attestation.json", "proof.json", "entries.jsonl", "context.jsonl", "envelopes.jsonl"])(
  "%s may not be nested without end",
  async (name) => {
    const nested = { [name]: `${"[".repeat(200_000)}${"]".repeat(200_000)}\n` };
    expect(
      await check(
        await zip({
          ...resign({ ...files, ...(name !== "attestation.json" && nested) }, signerOf(t)),
          ...nested,
        }),
      ),
    ).toMatchObject(failure(/nested deeper than 40/, name));
  },
);
