import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sha256Hex } from "./support/bundles";
import { evidenceRecord, holdRecord, said, withCommand } from "./support/callers";
import { backUp, tamper } from "./support/database-owner";
import {
  askForExport,
  buildNext,
  exportItem,
  exportNow,
  markAt,
  readBundle,
} from "./support/exports";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";

let t, from, small, large;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  const gate = await t.addGate();
  await t.openHold(gate, holdRecord(withCommand("rm -rf ./build")));
  await decide(t.admin, await t.openHold(gate, holdRecord()), "deny", "Wrong bucket");
  await gate.evidence(evidenceRecord({ verdict: "deny" }));
  from = await markAt(t);
  small = await exportNow(t);
  // Random text does not compress, so this bundle takes several chunks.
  await gate.evidence(
    evidenceRecord({
      verdict: "deny",
      ...withCommand("write", { params: { content: randomBytes(600_000).toString("base64") } }),
    }),
  );
  large = await exportNow(t, { include_secrets: true });
});
afterAll(() => t.close());

/** Edits the database until the test ends. Nothing may be appended meanwhile. */
async function edit(...statements) {
  const restore = await backUp(t);
  onTestFinished(restore);
  await tamper(t, ...statements);
}

const replaceIn = (type, before, after) =>
  `UPDATE log_entry SET line = replace(line, '${before}', '${after}') WHERE type = '${type}'`;
const read = (bundle, part) => t.admin.get(`/api/v1/attestations/${bundle.item.id}/${part}`);

test.each([
  [
    "an entry before the period",
    replaceIn("hold.decided", "Wrong bucket", "Right bucket"),
    /Entry \d+ was changed/,
  ],
  [
    "a removed entry",
    "DELETE FROM log_entry WHERE type = 'decision.received'",
    /Entry \d+ is missing/,
  ],
  [
    "the type that an entry is filed under",
    "UPDATE log_entry SET type = 'gate.rotated' WHERE type = 'member.joined'",
    /filed under another type/,
  ],
  [
    "a hold's outcome",
    "UPDATE hold SET status = 'approved' WHERE status = 'denied'",
    /copy of the hold .* was changed \(status\)/,
  ],
  [
    "a removed hold that was open at the start",
    "DELETE FROM hold WHERE status = 'pending'",
    /missing from the inbox's table/,
  ],
  ["a decision's verdict", "UPDATE decision SET verdict = 'allow'", /was changed \(verdict\)/],
  [
    "a command",
    "UPDATE envelope SET encrypted = set_byte(encrypted, 99, get_byte(encrypted, 99) # 1)",
    /command kept beside entry \d+ was changed/,
  ],
  ["a removed command", "DELETE FROM envelope", /command kept beside entry \d+ is missing/],
  [
    "the signed head",
    "UPDATE log_head SET checkpoint = 'x' || checkpoint",
    /does not carry this portal's signature/,
  ],
])("an edit to %s is shown, and no export is signed over it", async (_, statement, cause) => {
  await t.portal.db.attestation.deleteMany({ where: { status: "building" } });
  const asked = await askForExport(t, { from });
  await edit(statement);
  const entries = await t.portal.db.logEntry.count();
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({
    status: "broken",
    detail: expect.stringMatching(cause),
  });
  await buildNext(t);
  expect(await exportItem(t, asked)).toMatchObject({
    status: "failed",
    sha256: null,
    error: expect.stringMatching(cause),
  });
  expect(said(await read({ item: asked }, "bundle"))).toMatch(
    /^409 not_ready: This export failed. Nothing was signed/,
  );
  expect([
    await t.portal.db.logEntry.count(),
    await t.portal.db.bundleChunk.count({ where: { attestationId: asked.id } }),
  ]).toEqual([entries, 0]);
});

test.each([
  [
    "changed",
    "UPDATE bundle_chunk SET encrypted = set_byte(encrypted, 99, get_byte(encrypted, 99) # 1) WHERE position = 0",
  ],
  ["removed", "DELETE FROM bundle_chunk WHERE position = 0"],
  ["cut short", "UPDATE bundle_chunk SET encrypted = substring(encrypted FOR 1000)"],
])("a bundle whose stored chunk was %s is not served", async (_, statement) => {
  expect(
    await t.portal.db.bundleChunk.count({ where: { attestationId: large.item.id } }),
  ).toBeGreaterThan(2);
  await edit(statement);
  for (const { item } of [small, large]) {
    expect(said(await t.admin.get(`/api/v1/attestations/${item.id}/bundle`))).toMatch(
      /^409 record_altered: The stored bundle/,
    );
  }
});

test("a changed report is not shown", async () => {
  await edit(`UPDATE attestation SET report = replace(report, '"denied": 1', '"denied": 0')`);
  expect(said(await read(small, "report"))).toMatch(/^409 record_altered: The stored report/);
});

test("a report or bundle is not served when the hash in its entry was changed to match", async () => {
  await edit(
    "UPDATE attestation SET report = '{}' WHERE report IS NOT NULL",
    "UPDATE bundle_chunk SET encrypted = 'forged'",
    replaceIn("attestation.exported", sha256Hex(small.files["report.json"]), sha256Hex("{}")),
    replaceIn("attestation.exported", small.item.sha256, sha256Hex("forged")),
  );
  for (const part of ["report", "bundle"]) {
    expect(said(await read(small, part))).toMatch(
      /^503 log_unverified: Entry \d+ does not match the signed head/,
    );
  }
});

test("a bundle with secrets is not served when its entry was changed to say that it has none", async () => {
  await edit(
    replaceIn("attestation.requested", '"include_secrets":true', '"include_secrets":false'),
  );
  expect(said(await read(large, "bundle"))).toMatch(/^503 log_unverified/);
});

test("an edit elsewhere does not keep an earlier export from the auditor", async () => {
  await edit(replaceIn("hold.decided", "Wrong bucket", "Right bucket"));
  expect((await readBundle(t, small.item)).zip).toEqual(small.zip);
});

test("a restore shows in the report once it is acknowledged, whether the server saw it or an admin declared it", async () => {
  await t.portal.db.attestation.deleteMany({ where: { status: "building" } });
  const since = await markAt(t);
  const restore = await backUp(t);
  await markAt(t);
  const { size } = await t.portal.log.head();
  await restore();
  expect(said(await t.admin.post("/api/v1/attestations", { from, to: since }))).toMatch(
    /^503 log_unverified/,
  );
  for (const body of [
    { reason: "A disk failed" },
    { reason: "The whole machine", undetected: true },
  ]) {
    expect((await t.admin.post("/api/v1/log/acknowledge-restore", body)).status).toBe(200);
  }
  const { findings, report } = await exportNow(t, { from: since });
  expect(findings.map(({ code, detail }) => `${code} ${detail}`)).toEqual([
    expect.stringMatching(`^restore_acknowledged .* ${size} entries.*A disk failed`),
    expect.stringMatching("^restore_acknowledged .*may have been lost.*The whole machine"),
  ]);
  expect(report.holds).toMatchObject({ open_at_start: 1, withdrawn: 1, open_at_end: 0 });
});
