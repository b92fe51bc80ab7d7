// An export that rests on the last full check, and reads no more of the log than it needs.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Spool } from "@/lib/portal/exports/spool";
import { writeBundle } from "@/lib/portal/exports/write-bundle";
import { Catalogue } from "@/lib/portal/log-check/catalogue";
import { checkWhenDue } from "@/lib/portal/log-check/check-when-due";
import { findBoundary, findContext } from "@/lib/portal/log-check/find-context";
import { resign, statementOf, zip } from "./support/bundles";
import { evidenceRecord, holdRecord, withCommand } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { backUp, tamper } from "./support/database-owner";
import {
  askForExport,
  buildNext,
  exportItem,
  exportNow,
  markAt,
  verifyUnder,
} from "./support/exports";
import { checkEvents, openSecondLog } from "./support/log";
import { decide, startPortal } from "./support/portal";

let t, gate, from, carried;
const NEVER = new AbortController().signal;
const check = async () => (await checkEvents(t.admin)).at(-1);
const statedIn = ({ files }) => statementOf(files).predicate.log_check;
const lastCheck = async () => (await t.admin.get("/api/v1/log")).body.last_check;
const isWarned = async () => (await t.admin.get("/api/v1/status")).body.check_failed;
const replace = (before, after) =>
  `UPDATE log_entry SET line = replace(line, '${before}', '${after}')`;
const OLD_DAMAGE = replace("Wrong bucket", "Right bucket");
const REPAIR = replace("Right bucket", "Wrong bucket");

beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
  await t.openHold(gate, holdRecord(withCommand("rm -rf ./build")));
  carried = await t.openHold(gate, holdRecord());
  await decide(t.admin, await t.openHold(gate, holdRecord()), "deny", "Wrong bucket");
  await markAt(t);
  await markAt(t);
  from = await markAt(t);
  await gate.evidence(evidenceRecord({ verdict: "deny" }));
  await decide(t.admin, carried, "deny", "In the period");
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => t.close());

async function failureOf(server = t, period = { from }) {
  const asked = await askForExport(t, period);
  await buildNext(server);
  return (await exportItem(t, asked)).error;
}

/** Asks for an export, and puts the database back as it then was when the test ends. */
async function askAndUndo(period) {
  const asked = await askForExport(t, period);
  const restore = await backUp(t);
  onTestFinished(async () => {
    await restore();
    await t.portal.db.attestation.deleteMany({ where: { status: "building" } });
  });
  return asked;
}

test("the first export checks the whole log, and later ones state that check and give the same files", async () => {
  expect(await lastCheck()).toEqual({ passed_at: null, size: null, failure: null });
  const period = { from, to: await markAt(t) };
  const first = await exportNow(t, period);
  const second = await exportNow(t, period);
  const { time, size } = statedIn(first);
  expect(statedIn(second)).toMatchObject({ time, size });
  expect(await lastCheck()).toEqual({ passed_at: time, size, failure: null });
  expect(second.report.holds).toMatchObject({ open_at_start: 2, denied: 1 });
  for (const name of ["context.jsonl", "entries.jsonl", "report.json"]) {
    expect(second.files[name]).toEqual(first.files[name]);
  }
  expect(String(second.files["VERIFY.txt"])).toContain(time);
});

test("the verifier holds the stated check to the bundle's history and to a day", async () => {
  const bundle = await exportNow(t, { from });
  const { signer } = await t.portal.log.head();
  for (const [change, cause] of [
    [{ root: "ab".repeat(32) }, /another history/],
    [{ size: statedIn(bundle).size - 1 }, /another history/],
    [{ time: "2020-01-01T00:00:00.000000Z" }, /a day old/],
    [{ time: from, used_at: from }, /cannot be true/],
  ]) {
    const files = resign(bundle.files, signer, (statement) => ({
      ...statement,
      predicate: { ...statement.predicate, log_check: { ...statedIn(bundle), ...change } },
    }));
    expect(await verifyUnder(signer.verifier.text, await zip(files))).toMatchObject({
      status: "failed",
      detail: expect.stringMatching(cause),
    });
  }
});

const ofCarried = () => `hold = '${carried.id}' AND type = 'hold.opened'`;
test.each([
  ["an open hold's row", () => "DELETE FROM hold WHERE status = 'pending'", /missing from the inb/],
  [
    "when a hold ended",
    () => `UPDATE hold SET closed_index = 0 WHERE id = '${carried.id}'`,
    /closedIndex/,
  ],
  ["an entry's hold", () => `UPDATE log_entry SET hold = NULL WHERE ${ofCarried()}`, /filed under/],
  [
    "an entry's type",
    () => "UPDATE log_entry SET type = 'gate.rotated' WHERE type = 'gate.registered'",
    /filed under/,
  ],
  ["a cited entry", () => `DELETE FROM log_entry WHERE ${ofCarried()}`, /is missing/],
  ["an entry of the period", () => replace("In the period", "In the PERIOD"), /was changed/],
  ["a row of the period", () => "UPDATE decision SET verdict = 'allow'", /\(verdict\)/],
  [
    "a cited command, passed off as erased",
    () => `WITH gone AS (DELETE FROM envelope RETURNING org_id, entry_index)
      INSERT INTO erasure (org_id, entry_index, erased_index) SELECT *, 0 FROM gone`,
    /no entry erased it/,
  ],
  ["a later entry", () => replace("Afterwards", "AFTERWARDS"), /was changed/],
  ["a member's role", () => "UPDATE member SET teams = '{x}'", /members table/],
])("an edit to %s after the full check stops the export", async (_, statement, cause) => {
  const period = { from, to: await markAt(t) };
  expect(await check()).toMatchObject({ status: "intact" });
  await t.addGate({ name: `Afterwards ${Math.random()}` });
  await markAt(t);
  const asked = await askAndUndo(period);
  await tamper(t, statement());
  await buildNext(t);
  expect((await exportItem(t, asked)).error).toMatch(cause);
});

test.each([
  "UPDATE catalogue_shard SET filings = '[]'",
  "DELETE FROM catalogue_shard",
  `UPDATE log_check SET record = replace(record, '"time":"2', '"time":"3')`,
])("after %s, an export checks the whole log and leaves nothing out", async (statement) => {
  const { size } = await check();
  await tamper(t, statement);
  const bundle = await exportNow(t, { from });
  expect(statedIn(bundle).size).toBeGreaterThan(size);
  expect(bundle.report.holds.open_at_start).toBe(2);
});

const passOffAsErased = (index) => [
  `DELETE FROM envelope WHERE entry_index = ${index}`,
  `INSERT INTO erasure (org_id, entry_index, erased_index) VALUES ('${t.portal.orgId}', ${index}, 0)`,
];

test("an old entry that was rewritten as an erasure hides no command from after the check", async () => {
  const other = await t.openHold(gate, holdRecord(withCommand("cat ./private")));
  const erasure = { entry: other.opened_index, reason: "Asked for by its subject" };
  expect((await t.admin.post("/api/v1/erasures", erasure)).status).toBe(201);
  const { index } = await t.portal.db.logEntry.findFirst({ where: { type: "envelopes.erased" } });
  await check();
  await markAt(t);
  const period = { from: await markAt(t) };
  const hidden = (await t.openHold(gate, holdRecord(withCommand("rm -rf /srv")))).opened_index;
  const asked = await askAndUndo(period);
  const decoy = "index = (SELECT min(index) FROM log_entry WHERE line LIKE '%Wrong bucket%')";
  await tamper(
    t,
    ...passOffAsErased(hidden),
    `UPDATE erasure SET erased_index = (SELECT index FROM log_entry WHERE ${decoy})
      WHERE entry_index = ${hidden}`,
    `UPDATE log_entry SET line = (
      SELECT replace(line, '"entries":[', '"entries":[${hidden},') FROM log_entry WHERE index = ${index}
    ) WHERE ${decoy}`,
  );
  await buildNext(t);
  expect((await exportItem(t, asked)).error).toMatch(/Entry \d+ was changed/);
});

test("a command that is passed off as erased between the check and the writing stops the export", async () => {
  const { portal } = t;
  const hold = await t.openHold(gate, holdRecord(withCommand("rm -rf /srv")));
  const { id } = await askAndUndo({ from });
  const { requestedIndex } = await portal.db.attestation.findFirst({ where: { id } });
  let isChecked = false;
  let tampering;
  const db = portal.db.$extends({
    query: {
      async $allOperations({ args, query }) {
        if (isChecked) await (tampering ??= tamper(t, ...passOffAsErased(hold.opened_index)));
        return query(args);
      },
    },
  });
  const spool = new Spool(join(portal.settings.dataDir, "spool-test"));
  const writing = writeBundle({ ...portal, db }, Number(requestedIndex), spool, (share) => {
    isChecked = share >= 0.6;
  });
  await expect(writing).rejects.toThrow(/no entry erased it/);
  expect(isChecked).toBe(true);
});

test("neither a period's edges nor what it cites are taken from a changed line", async () => {
  const { portal } = t;
  const head = await portal.log.head();
  const catalogue = new Catalogue(portal, head);
  const findStart = () => findBoundary(portal, catalogue, head.size - 1, from);
  const start = await findStart();
  expect((await t.entries())[start].time).toBe(from);
  onTestFinished(await backUp(t));
  await tamper(t, replace("In the period", "In the PERIOD"));
  const finding = findContext(portal, catalogue, { from, start, end: head.size }, vi.fn());
  await expect(finding).rejects.toThrow(/does not match the signed log/);
  await tamper(t, replace(from, "2020-01-01T00:00:00.000000Z"));
  await expect(findStart()).rejects.toThrow(/does not match the signed head/);
});

test("a check gives its finding even if the database will not record it", async () => {
  await check();
  await tamper(t, OLD_DAMAGE, "ALTER TABLE log_check ADD CONSTRAINT mute CHECK (failure IS NULL)");
  onTestFinished(() => tamper(t, REPAIR, "ALTER TABLE log_check DROP CONSTRAINT mute"));
  expect(await check()).toMatchObject({ status: "broken" });
});

test("other damage is left to the schedule, whose failure no edit to a row undoes on any server", async () => {
  const { db, settings, orgId } = t.portal;
  const { size } = await check();
  const row = await db.logCheck.findFirst();
  await tamper(t, OLD_DAMAGE);
  // That it passes shows that it did not read that entry.
  expect(statedIn(await exportNow(t, { from })).size).toBe(size);
  await checkWhenDue(t.portal, NEVER);
  expect((await lastCheck()).failure).toBeNull();
  expect(await isWarned()).toBe(false);

  expect(await check()).toMatchObject({ status: "broken" });
  await db.logCheck.updateMany({ data: row });
  expect(await isWarned()).toBe(true);
  expect(await failureOf()).toMatch(/Entry \d+ was changed/);

  const second = { portal: await openSecondLog(t) };
  await Promise.all([t, second].map(({ portal }) => checkWhenDue(portal, NEVER)));
  await checkWhenDue(t.portal, NEVER);
  expect(await db.logEntry.count({ where: { type: "log.check_failed" } })).toBe(1);
  await db.logCheck.updateMany({ data: row });
  rmSync(join(settings.dataDir, `failed-check-${orgId}.txt`));
  expect(await failureOf()).toMatch(/Entry \d+ was changed/);
  await db.logCheck.updateMany({ data: row });
  expect(await failureOf({ portal: await openSecondLog(t) })).toMatch(/Entry \d+ was changed/);

  await tamper(t, REPAIR);
  await exportNow(t, { from });
  expect((await lastCheck()).failure).toBeNull();
});

test("a check is repeated after half a day, and void after a day, a clock set back, a new key or a restore", async () => {
  const isCheckedAfresh = async () => {
    const before = await lastCheck();
    return statedIn(await exportNow(t, { from })).size > before.size;
  };
  const { size } = await check();
  await markAt(t);
  expect(await isCheckedAfresh()).toBe(false);
  shiftClocks(13 * 3600);
  await checkWhenDue(t.portal, NEVER);
  t.admin = await t.signIn("admin@example.test");
  expect((await lastCheck()).size).toBeGreaterThan(size);
  for (const hours of [38, 37]) {
    shiftClocks(hours * 3600);
    t.admin = await t.signIn("admin@example.test");
    expect(await isCheckedAfresh()).toBe(true);
  }
  for (const [path, more] of [["rotate-key"], ["acknowledge-restore", { undetected: true }]]) {
    expect(await isCheckedAfresh()).toBe(false);
    const reply = await t.admin.post(`/api/v1/log/${path}`, { reason: "A test", ...more });
    expect(reply.status).toBe(200);
    expect(await isCheckedAfresh()).toBe(true);
  }
});
