import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { audit, verifyReceipt } from "./support/auditor";
import { signHead } from "./support/bundles";
import { said } from "./support/callers";
import { backUp, dump } from "./support/database-owner";
import { exportNow, markAt, verifyUnder } from "./support/exports";
import { newInstallation, postgresUrl, scratchFolder } from "./support/installation";
import { checkEvents } from "./support/log";
import { startPortal } from "./support/portal";

const OLD = "12".repeat(32);
const NEW = "56".repeat(32);
const BOTH = { HOLDPOINT_LOG_KEY: OLD, HOLDPOINT_NEXT_LOG_KEY: NEW };

async function start(variables, settings) {
  const t = await startPortal({ variables, settings, timedWork: false });
  onTestFinished(t.close);
  return t;
}

async function restart(t, settings) {
  await t.close();
  return start(t.variables, settings);
}

const rotate = (t) => t.admin.post("/api/v1/log/rotate-key", { reason: "Yearly" });
const keyOf = async (t) => (await t.admin.get("/api/v1/log/key")).body;
const receiptOf = async (t) => (await t.admin.get("/api/v1/log/entries/1/receipt")).body;
const write = async (t) => said(await t.admin.post("/api/v1/gates", { name: "a write" }));

async function expectToSignWith(t, key) {
  expect([await write(t), await keyOf(t)]).toEqual(["201", key]);
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({
    status: "intact",
    size: (await audit(t.admin)).length,
  });
}

test("after a rotation the new key signs everything, and what the old one signed still verifies under it", async () => {
  const t = await start();
  const oldKey = await keyOf(t);
  const oldReceipt = await receiptOf(t);
  const oldBundle = await exportNow(t);
  const { verifier_key: newKey, keys } = (await rotate(t)).body;
  const entry = (await audit(t.admin)).at(-1);
  expect(entry).toMatchObject({
    type: "log.key_rotated",
    data: { verifier_key: newKey, previous_key: oldKey, reason: "Yearly" },
  });
  expect(keys).toMatchObject([
    { verifier_key: oldKey, until: entry.time },
    { verifier_key: newKey, since: entry.time, until: null },
  ]);

  const newReceipt = await receiptOf(t);
  const newBundle = await exportNow(t);
  expect(verifyReceipt(oldReceipt, oldKey)).toBe(verifyReceipt(newReceipt, newKey));
  expect(() => verifyReceipt(newReceipt, oldKey)).toThrow();
  expect([
    (await verifyUnder(oldKey, oldBundle.zip)).status,
    (await verifyUnder(oldKey, newBundle.zip)).status,
  ]).toEqual(["verified", "failed"]);
  expect(newBundle).toMatchObject({
    findings: [{ code: "key_changed" }],
    report: { state_at_end: { key: newKey } },
  });
  expect((await exportNow(t, { to: entry.time })).report.state_at_end.key).toBe(oldKey);

  const file = join(t.portal.settings.dataDir, "log-2.key");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await dump(t)).not.toContain(readFileSync(file, "utf8").trim());
});

test("a rotated key lasts through a restart, which needs the newest file and not the retired ones", async () => {
  let t = await start();
  await rotate(t);
  const second = await keyOf(t);
  t = await restart(t);
  await expectToSignWith(t, second);
  const third = (await rotate(t)).body.verifier_key;
  expect(third).not.toBe(second);
  for (const name of ["log.key", "log-2.key"]) rmSync(join(t.portal.settings.dataDir, name));
  t = await restart(t);
  await expectToSignWith(t, third);
  await expect(restart(t, { HOLDPOINT_LOG_KEY: OLD })).rejects.toThrow(
    "is not the one that this database's log was made with",
  );
});

test("a key from a setting rotates only to HOLDPOINT_NEXT_LOG_KEY, only when asked, and never back", async () => {
  let t = await start(null, { HOLDPOINT_LOG_KEY: OLD });
  const oldKey = await keyOf(t);
  expect(said(await rotate(t))).toMatch(/^409 no_next_key: .*HOLDPOINT_NEXT_LOG_KEY/);
  t = await restart(t, BOTH);
  await expectToSignWith(t, oldKey);
  const newKey = (await rotate(t)).body.verifier_key;
  expect(newKey).not.toBe(oldKey);
  for (const settings of [
    BOTH,
    { HOLDPOINT_LOG_KEY: NEW },
    { HOLDPOINT_LOG_KEY: NEW, HOLDPOINT_NEXT_LOG_KEY: OLD },
  ]) {
    t = await restart(t, settings);
    expect(said(await rotate(t))).toMatch(/^409 no_next_key/);
    await expectToSignWith(t, newKey);
  }
});

test("a head that a retired key signed is not built on", async () => {
  const t = await start();
  await rotate(t);
  await t.portal.db.logHead.updateMany({
    data: { checkpoint: signHead(await t.portal.log.head(), t.portal.log.keyring.signers[0]) },
  });
  expect(await write(t)).toMatch(/^503 log_unverified/);
});

test("restoring a backup from before a rotation does not bring the retired key back", async () => {
  let t = await start();
  const restore = await backUp(t);
  const newKey = (await rotate(t)).body.verifier_key;
  await restore();
  t = await restart(t);
  expect(
    (await t.admin.post("/api/v1/log/acknowledge-restore", { reason: "A disk failed" })).status,
  ).toBe(200);
  await expectToSignWith(t, newKey);
  expect((await exportNow(t)).findings.map(({ code }) => code)).toEqual([
    "restore_acknowledged",
    "key_changed",
  ]);
});

test.skipIf(!postgresUrl).each([
  ["a data folder", () => ({})],
  [
    "settings",
    () => ({
      ...BOTH,
      HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
      HOLDPOINT_DATA_DIR: scratchFolder(),
    }),
  ],
])(
  "two servers that share %s both sign with the key that one of them rotated to",
  async (_, settings) => {
    const variables = await newInstallation();
    const a = await start(variables, settings());
    const b = await start(variables, settings());
    await markAt(b);
    const newKey = (await rotate(a)).body.verifier_key;
    for (const t of [b, a]) await expectToSignWith(t, newKey);
    expect((await exportNow(b)).report.scope.keys).toHaveLength(2);
  },
);

test.skipIf(!postgresUrl)(
  "a server that was not given the new key stops writing, and says why",
  async () => {
    const variables = {
      ...(await newInstallation()),
      HOLDPOINT_LOG_KEY: OLD,
      HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
    };
    const a = await start(variables, BOTH);
    const b = await start(variables, { HOLDPOINT_DATA_DIR: scratchFolder() });
    await rotate(a);
    expect([await write(b), await write(a)]).toEqual([
      expect.stringMatching(/^503 .*lacks the log's newest key/),
      "201",
    ]);
  },
);
