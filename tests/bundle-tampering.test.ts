import canonicalize from "canonicalize";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { verify } from "@/lib/audit/verify/verify";
import { ed25519FromSeed } from "@/lib/core/crypto/primitives";
import { noteSigner } from "@/lib/core/crypto/signed-note";
import { SIGNED_FILES } from "@/lib/core/protocol/bundle";
import { entryHash, openCheckpoint, rootOf } from "./support/auditor";
import {
  asFile,
  exportBundle,
  joinLines,
  linesOf,
  resign,
  signerOf,
  signHead,
  zip,
} from "./support/bundles";
import { evidenceRecord, holdRecord, withCommand } from "./support/callers";
import { decide, startPortal } from "./support/portal";

// `part` is a period from the middle of the log, with context. `whole` starts the log, so its chain
// can be rewritten.
let t, signer, stranger, part, whole, first, last;
beforeAll(async () => {
  t = await startPortal();
  const gate = await t.addGate();
  const earlier = await t.openHold(gate, holdRecord(withCommand("rm -rf /srv/earlier")));
  await t.openHold(gate, holdRecord(withCommand("rm -rf /srv/waiting")));
  await gate.evidence(evidenceRecord(), evidenceRecord());
  const from = (await t.entries()).at(-1).time;
  await decide(t.admin, earlier, "approve");
  await decide(
    t.admin,
    await t.openHold(gate, holdRecord(withCommand("drop table users"))),
    "deny",
  );
  await gate.evidence(
    evidenceRecord({ verdict: "deny", ...withCommand("mkfs /dev/sda") }),
    evidenceRecord(),
  );
  part = (await exportBundle(t.admin, { from })).files;
  whole = (await exportBundle(t.admin)).files;
  [first, last] = [0, -1].map(
    (position) => JSON.parse(linesOf(part["entries.jsonl"]).at(position)).index,
  );
  signer = signerOf(t);
  stranger = noteSigner(signer.verifier.name, ed25519FromSeed(new Uint8Array(32).fill(7)));
});
afterAll(() => t.close());

const check = async (files) =>
  verify({ input: asFile(await zip(files, { level: 0 })), keys: [signer.verifier.text] });
const failure = (file, detail, entry) => ({
  status: "failed",
  file,
  detail: expect.stringMatching(detail),
  not_proved: [],
  ...(entry !== undefined && { entry }),
});
const without = (files, name) =>
  Object.fromEntries(Object.entries(files).filter(([other]) => other !== name));
const withLines = (files, name, edit) => ({
  ...files,
  [name]: joinLines(edit(linesOf(files[name]))),
});
const withJson = (files, name, edit) => ({
  ...files,
  [name]: JSON.stringify(edit(JSON.parse(files[name]))),
});
const editLine = (position, edit) => (lines) => lines.with(position, edit(lines.at(position)));
const editJsonLine = (position, fields) =>
  editLine(position, (line) => JSON.stringify({ ...JSON.parse(line), ...fields }));
const swap = (position) => (lines) =>
  lines.toSpliced(position, 2, lines[position + 1], lines[position]);
const headOf = (files) => openCheckpoint(String(files.checkpoint), signer.verifier.text);
const OTHER_HASH = Buffer.alloc(32, 1).toString("base64");

/**
 * Another history that links up and has its own checkpoint, as whoever holds the key could make.
 */
function rewritten(edit, by = signer) {
  const lines = [];
  for (const entry of edit(linesOf(whole["entries.jsonl"]).map((line) => JSON.parse(line)))) {
    lines.push(
      canonicalize({
        ...entry,
        index: lines.length,
        prev: lines.length === 0 ? entry.prev : entryHash(lines.at(-1)).toString("hex"),
      }),
    );
  }
  return resign(
    {
      ...whole,
      "entries.jsonl": joinLines(lines),
      checkpoint: signHead({ size: lines.length, root: rootOf(lines) }, by),
    },
    by,
  );
}

test("a bundle verifies as exported, and also once these tests have signed it again unchanged", async () => {
  for (const files of [part, whole, resign(part, signer), rewritten((entries) => entries)]) {
    expect(await check(files)).toMatchObject({ status: "verified", file: null, entry: null });
  }
  expect((await check(part)).checked.join("\n")).toMatch(
    /4 here, 0 withheld[^]*report\.pdf and VERIFY\.txt are only signed/,
  );
});

describe.each([...SIGNED_FILES, "attestation.json"])("%s", (name) => {
  const middle = (bytes) => bytes.length >> 1;
  const edits = [
    [
      "with one bit changed",
      (bytes) => Buffer.from(bytes.with(middle(bytes), bytes[middle(bytes)] ^ 1)),
    ],
    ["cut in half", (bytes) => bytes.subarray(0, middle(bytes))],
    ["emptied", () => ""],
    ["with a line added", (bytes) => Buffer.concat([bytes, Buffer.from("{}\n")])],
    [
      "with its halves swapped",
      (bytes) => Buffer.concat([bytes.subarray(middle(bytes)), bytes.subarray(0, middle(bytes))]),
    ],
  ];
  const isRegenerated = !["attestation.json", "report.pdf", "VERIFY.txt"].includes(name);

  test.each(edits)("%s fails by name, and signing it again does not help", async (how, edit) => {
    const files = { ...part, [name]: edit(part[name]) };
    expect(await check(files)).toMatchObject(failure(name, name));
    if (name !== "attestation.json") {
      expect(await check(resign(files, stranger))).toMatchObject(
        failure("attestation.json", /not signed by the key given/),
      );
    }
    // That bit lies in wording, which is only signed. report-versions.test.ts changes the other cells.
    const isWording = name === "findings.csv" && how === "with one bit changed";
    if (isRegenerated && !isWording) {
      expect(await check(resign(files, signer))).toMatchObject({
        status: "failed",
        detail: expect.stringMatching(`${name}|^Entry \\d+ is about a hold`),
      });
    }
  });

  test("is missed when it is dropped, from the signed list too", async () => {
    expect(await check(without(part, name))).toMatchObject(failure(name, /is missing/));
    if (name !== "attestation.json") {
      expect(await check(resign(without(part, name), signer))).toMatchObject(
        failure(name, /is missing/),
      );
    }
  });

  test("may not be there twice", async () => {
    expect(await check({ ...part, [`./${name}`]: part[name] })).toMatchObject(
      failure(name, /twice/),
    );
  });
});

test.each(["notes.txt", "decisions-2.csv", "more/holds.csv"])(
  "an added %s fails, listed or not",
  async (name) => {
    const files = { ...part, [name]: "All is well.\n" };
    expect(await check(files)).toMatchObject(failure(name, /not listed/));
    expect(await check(resign(files, signer))).toMatchObject(failure(name, /no part of a bundle/));
  },
);

describe("whether or not the log's own key signs the result", () => {
  async function expectBoth(files, expected) {
    expect(await check(files)).toMatchObject(expected);
    expect(await check(resign(files, signer))).toMatchObject(expected);
  }

  test.each([
    [
      "the first row removed",
      (lines) => lines.slice(1),
      /missing, repeated or out of order/,
      () => first,
    ],
    [
      "the period's first row removed",
      (lines) => lines.toSpliced(1, 1),
      /missing/,
      () => first + 1,
    ],
    ["the period's last row removed", (lines) => lines.toSpliced(-2, 1), /missing/, () => last - 1],
    ["the last row removed", (lines) => lines.slice(0, -1), /ends before entry/, () => last],
    [
      "all of the period's rows removed",
      (lines) => [lines[0], lines.at(-1)],
      /missing/,
      () => first + 1,
    ],
    ["all rows removed", () => [], /ends before entry/, () => first],
    ["a row repeated", (lines) => lines.toSpliced(2, 0, lines[2]), /repeated/, () => first + 3],
    ["two rows swapped", swap(2), /out of order/, () => first + 2],
    ["a row added", (lines) => [...lines, lines.at(-1)], /goes on after/, () => last + 1],
    [
      "a reason changed",
      editLine(2, (line) => line.replace("Checked", "Cheated")),
      /does not link/,
      () => first + 2,
    ],
    [
      "the last row changed",
      editLine(-1, (line) => line.replace('"UTC"', '"CET"')),
      /checkpoint's root/,
      () => last,
    ],
    ["a space added", editLine(2, (line) => line.replace(":", ": ")), /canonical/, () => first + 2],
    [
      "a key given twice",
      editLine(2, (line) => line.replace("{", '{"v":2,')),
      /canonical/,
      () => first + 2,
    ],
    ["Windows line ends", (lines) => lines.map((line) => `${line}\r`), /canonical/, () => first],
  ])("entries with %s fail at that entry", (_how, edit, detail, entry) =>
    expectBoth(withLines(part, "entries.jsonl", edit), failure("entries.jsonl", detail, entry())),
  );

  test.each([
    [
      "an entry changed",
      editLine(-1, (line) => line.replace("production", "staging")),
      /not in the log/,
    ],
    ["a proof changed", editJsonLine(0, { proof: [OTHER_HASH] }), /Line 1 .* not in the log/],
    ["a proof that is no hash", editJsonLine(0, { proof: ["AAAA"] }), /not a hash/],
    ["an entry repeated", (lines) => [lines[0], ...lines], /Line 2 .* repeated/],
    ["two entries swapped", swap(0), /Line 2 .* out of order/],
  ])("context with %s fails", (_how, edit, detail) =>
    expectBoth(withLines(part, "context.jsonl", edit), failure("context.jsonl", detail)),
  );

  test.each([
    [
      "a command changed",
      editLine(2, (line) => line.replace("drop table users", "select 1")),
      /not the one that entry \d+ sealed/,
    ],
    ["a salt changed", editJsonLine(0, { salt: OTHER_HASH }), /not the one that entry \d+ sealed/],
    ["the first dropped", (lines) => lines.slice(1), /lacks the envelope of entry/],
    ["the last dropped", (lines) => lines.slice(0, -1), /lacks the envelope of entry/],
    ["two swapped", swap(1), /another in its place/],
    ["one repeated", (lines) => [...lines, lines.at(-1)], /belongs to no entry/],
    [
      "a false command on a line marked as withheld",
      editJsonLine(2, { status: "withheld", envelope: "select 1" }),
      /holds more than/,
    ],
    [
      "a false command ahead of the true one",
      editLine(2, (line) => line.replace("{", '{"envelope":"select 1",')),
      /holds more than/,
    ],
  ])("envelopes with %s fail", (_how, edit, detail) =>
    expectBoth(withLines(part, "envelopes.jsonl", edit), failure("envelopes.jsonl", detail)),
  );

  test.each([
    ["report.json", (text) => text.replace(/("denied": ?)1/, "$10")],
    ["holds.csv", (text) => text.replace("denied", "approved")],
    ["decisions.csv", (text) => joinLines(linesOf(text).slice(0, -1))],
    ["findings.csv", (text) => joinLines(linesOf(text).slice(0, 1))],
  ])("a kinder %s fails", (name, edit) =>
    expectBoth(
      { ...part, [name]: edit(String(part[name])) },
      failure(name, /was changed|not what the entries/),
    ),
  );
});

describe("under the log's own key", () => {
  test("no earlier entry can be left out of the context", async () => {
    for (const position of linesOf(part["context.jsonl"]).keys()) {
      const verdict = await check(
        resign(
          withLines(part, "context.jsonl", (lines) => lines.toSpliced(position, 1)),
          signer,
        ),
      );
      expect(verdict, `line ${position + 1}`).toMatchObject({
        status: "failed",
        detail: expect.stringMatching(
          /context\.jsonl|envelopes\.jsonl|does not show as entitled|other approval rules than the log gives/,
        ),
      });
    }
  });

  test("a decision fails when its hold and that hold's envelope are both left out", async () => {
    const files = withLines(
      withLines(part, "context.jsonl", (lines) => lines.toSpliced(-2, 1)),
      "envelopes.jsonl",
      (lines) => lines.slice(1),
    );
    expect(await check(resign(files, signer))).toMatchObject(
      failure("entries.jsonl", /opening is not in the bundle/, first + 2),
    );
  });

  test("the start cannot be cut off, even with a frontier that fits", async () => {
    const lines = linesOf(whole["entries.jsonl"]);
    const frontier = [rootOf(lines.slice(0, 2)).toString("base64")];
    const files = {
      ...whole,
      "entries.jsonl": joinLines(lines.slice(2)),
      "proof.json": JSON.stringify({ first_index: 2, frontier }),
    };
    expect(await check(resign(files, signer))).toMatchObject(
      failure("entries.jsonl", /starts inside the period/, 2),
    );
  });

  test.each([
    [
      "a hash changed",
      (proof) => ({ ...proof, frontier: proof.frontier.with(0, OTHER_HASH) }),
      /proof\.json do not give the checkpoint's root/,
    ],
    [
      "a hash dropped",
      (proof) => ({ ...proof, frontier: proof.frontier.slice(1) }),
      /proof\.json does not fit/,
    ],
    [
      "a start beyond the end",
      () => ({ first_index: 1024, frontier: [OTHER_HASH] }),
      /proof\.json does not fit/,
    ],
  ])("a frontier with %s fails", async (_how, edit, detail) => {
    expect(await check(resign(withJson(part, "proof.json", edit), signer))).toMatchObject({
      status: "failed",
      detail: expect.stringMatching(detail),
    });
  });

  test.each([
    [
      "another root",
      (head) => signHead({ ...head, root: Buffer.alloc(32) }, signer),
      "entries.jsonl",
      /checkpoint's root/,
    ],
    [
      "a larger size",
      (head) => signHead({ ...head, size: head.size + 1 }, signer),
      "entries.jsonl",
      /outside the period/,
    ],
    [
      "a smaller size",
      (head) => signHead({ ...head, size: head.size - 1 }, signer),
      "entries.jsonl",
      /ends before the period does/,
    ],
    [
      "a stranger's signature",
      (head) => signHead(head, stranger),
      "checkpoint",
      /not signed by the key given/,
    ],
  ])("a checkpoint with %s fails", async (_how, sign, file, detail) => {
    expect(
      await check(resign({ ...whole, checkpoint: sign(headOf(whole)) }, signer)),
    ).toMatchObject(failure(file, detail));
  });

  const claiming = (fields) => (statement) => ({
    ...statement,
    predicate: { ...statement.predicate, ...fields },
  });
  const timeAt = (position) => JSON.parse(linesOf(part["entries.jsonl"]).at(position)).time;
  test.each([
    [
      "an earlier start",
      () => claiming({ from: timeAt(0) }),
      "entries.jsonl",
      /starts inside the period/,
    ],
    ["a later start", () => claiming({ from: timeAt(2) }), "entries.jsonl", /outside the period/],
    [
      "a start before its context",
      () => claiming({ from: "2000-01-01T00:00:00.000000Z" }),
      "context.jsonl",
      /not from before the period/,
    ],
    ["an earlier end", () => claiming({ to: timeAt(-2) }), "entries.jsonl", /outside the period/],
    [
      "a later end",
      () => claiming({ to: "2200-01-01T00:00:00.000000Z" }),
      "entries.jsonl",
      /ends before the period does/,
    ],
    ["an empty period", () => claiming({ from: timeAt(-1) }), "attestation.json", /period/],
    [
      "a day that does not exist",
      () => claiming({ from: "2000-13-45T00:00:00.000000Z" }),
      "attestation.json",
      /period/,
    ],
    [
      "another zone",
      () => claiming({ time_zone: "Asia/Tokyo" }),
      "report.json",
      /not what the entries/,
    ],
    [
      "another log",
      () => claiming({ origin: "elsewhere.example/log" }),
      "attestation.json",
      /another log/,
    ],
    [
      "another kind of predicate",
      () => (statement) => ({ ...statement, predicateType: "urn:other" }),
      "attestation.json",
      /at predicateType/,
    ],
    [
      "one file twice",
      () => (statement) => ({
        ...statement,
        subject: [...statement.subject, statement.subject[0]],
      }),
      "attestation.json",
      /twice/,
    ],
  ])("a statement that names %s fails", async (_what, edit, file, detail) => {
    expect(await check(resign(part, signer, edit()))).toMatchObject(failure(file, detail));
  });

  test("a newer report version is neither verified nor failed", async () => {
    expect(await check(resign(part, signer, claiming({ report_version: 999 })))).toMatchObject({
      status: "unchecked",
      detail: expect.stringContaining("newer verifier"),
    });
  });

  const decidedAt = (entries) => entries.findLastIndex(({ type }) => type === "hold.decided");
  const editDecision = (edit) => (entries) =>
    entries.with(decidedAt(entries), edit(entries[decidedAt(entries)], entries));
  test.each([
    [
      "does not start a log",
      (entries) => entries.with(0, { ...entries[0], prev: "1".repeat(64) }),
      "entries.jsonl",
      /the start of a log/,
    ],
    [
      "lacks its end",
      (entries) => entries.slice(0, -1),
      "entries.jsonl",
      /ends before the period does/,
    ],
    [
      "stands still in time",
      editDecision((entry, entries) => ({ ...entry, time: entries[entry.index - 1].time })),
      "entries.jsonl",
      /not later than/,
    ],
    [
      "decides another command",
      editDecision((entry) => ({ ...entry, data: { ...entry.data, digest: "1".repeat(64) } })),
      "entries.jsonl",
      /another digest/,
    ],
    [
      "decides a hold twice",
      editDecision((entry, entries) => ({
        ...entries.find(({ type }) => type === "hold.decided"),
        time: entry.time,
      })),
      "entries.jsonl",
      /already ended/,
    ],
    [
      "has a decision with no person",
      editDecision((entry) => ({ ...entry, data: { ...entry.data, person: null } })),
      "entries.jsonl",
      /not an entry/,
    ],
    [
      "turns a denial into an approval, but keeps the report",
      editDecision((entry) => ({
        ...entry,
        data: { ...entry.data, decision: "approve", approvers: [entry.data.person] },
      })),
      expect.stringMatching(/\.csv$/),
      /not what the entries/,
    ],
  ])("a rewritten history that %s fails", async (_how, edit, file, detail) => {
    expect(await check(rewritten(edit))).toMatchObject(failure(file, detail));
  });
});

test("a bundle made anew under another key fails, though it carries that key", async () => {
  const files = resign(
    { ...rewritten((entries) => entries, stranger), "VERIFY.txt": stranger.verifier.text },
    stranger,
  );
  expect(await check(files)).toMatchObject({
    ...failure("attestation.json", /not signed by the key given/),
    checked: [],
  });
});
