import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { readMigrations } from "@/lib/portal/db/migrate";
import { encryptPlainRows } from "@/lib/portal/operations/upgrade/encrypt-plain-rows";
import { indexBlocks } from "@/lib/portal/search/index-blocks";
import { restoreTo, textOf } from "./support/backups";
import { evidenceRecord, holdRecord, said, withCommand } from "./support/callers";
import { dump, storedEnvelopes, tamper } from "./support/database-owner";
import { ask, held } from "./support/engine";
import { envelope, risky } from "./support/envelopes";
import { exportNow } from "./support/exports";
import { newPostgresDatabase, onPostgres, postgresUrl } from "./support/installation";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";
import { copyData } from "./support/release/stored-files";

const RELEASE_1 = "tests/release-1";
const SECRET = "zq7hunter2wx";
const COMMAND = `sshpass -p ${SECRET} ssh db "rm -r invoices"`;

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const ZIP_MAGIC = hex("PK\x03\x04\x14");
const logStatus = async (t) => (await checkEvents(t.admin)).at(-1).status;

async function start(options) {
  const t = await startPortal({ timedWork: false, ...options });
  onTestFinished(t.close);
  return t;
}

async function foundInTables(t, texts) {
  const stored = await dump(t);
  return texts.filter((text) => stored.includes(text) || stored.includes(hex(text)));
}

/** Commands that hold the secret, by each way in. */
async function sendCommands(t) {
  const gate = await t.addGate();
  const pushed = await t.openHold(gate, holdRecord(withCommand(COMMAND)));
  await gate.evidence(evidenceRecord({ verdict: "deny", ...withCommand(COMMAND) }));
  const asked = await held(t, gate, risky({ params: { command: COMMAND } }));
  await decide(t.admin, asked, "approve");
  await ask(gate, asked.again);
  const sql = `ALTER USER zanzibar PASSWORD '${SECRET}'`;
  await ask(gate, envelope({ ability: "db/query", params: { sql } }));
  expect((await gate.post("/api/v1/tasks", { task: `Run ${COMMAND}` })).status).toBe(200);
  return { gate, pushed };
}

test("no table shows a command's secret, its salt or a bundle, and an export has its exact bytes", async () => {
  const t = await start();
  const { pushed } = await sendCommands(t);
  const { files } = await exportNow(t, { include_secrets: true });
  const stored = await storedEnvelopes(t);
  const { body, salt } = stored.get(pushed.opened_index);
  expect(body).toContain(JSON.stringify(COMMAND));
  expect(String(files["envelopes.jsonl"])).toContain(JSON.stringify(body));
  expect(await foundInTables(t, [SECRET, hex(salt), ZIP_MAGIC, "invoices"])).toEqual(["invoices"]);
});

test("an encrypted command does not open beside another entry", async () => {
  const t = await start();
  const gate = await t.addGate();
  const open = (command) => t.openHold(gate, holdRecord(withCommand(command)));
  const mild = await open("ls");
  const harsh = await open("rm -rf /srv");
  const mildOne = `SELECT encrypted FROM envelope WHERE entry_index = ${mild.opened_index}`;
  await tamper(t, `UPDATE envelope SET encrypted = (${mildOne})`);
  expect(said(await decide(t.admin, harsh, "approve"))).toMatch(/^409 record_altered/);
  expect(await logStatus(t)).toBe("broken");
});

describe("what release 1 stored", () => {
  const table = /\{"table":"envelope".*\n((?:\[.*\n)+)/.exec(textOf(join(RELEASE_1, "backup.gz")));
  const rows = table[1]
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const before = rows.map(([, index, salt, body]) => [Number(index), salt.slice(2), body]);
  const [address] = /postgres:\/\/app:[^@⟦]+@/.exec(table[1]);
  const settings = parseEnv(readFileSync(join(RELEASE_1, "test-only.env"), "utf8"));

  async function expectEncrypted(t) {
    const after = [...(await storedEnvelopes(t))];
    expect(after.map(([index, { salt, body }]) => [index, hex(salt), body])).toEqual(
      before.toSorted(([one], [other]) => one - other),
    );
    const plainHashes = rows.flatMap((row) => row.at(-1) ?? []);
    expect(await foundInTables(t, [address, ZIP_MAGIC, before[0][1], ...plainHashes])).toEqual([]);
  }

  test("is encrypted with every byte kept, and no file of the embedded database has it in clear", async () => {
    const dataDir = copyData(RELEASE_1, { withDatabase: true });
    const filesWith = (text) =>
      spawnSync("grep", ["-rlaF", text, "database"], { cwd: dataDir, encoding: "utf8" }).stdout;
    expect(filesWith(address)).toContain("database/base/");
    const t = await start({ variables: { HOLDPOINT_DATA_DIR: dataDir }, settings });
    await expectEncrypted(t);
    expect(filesWith(address)).toBe("");

    // The sample's write-ahead log was blanked to save room, so that is filled here.
    await unencrypt(t);
    expect(filesWith(address)).toContain("database/pg_wal/");
    await encryptPlainRows(t.portal, () => {});
    await t.close();
    expect([filesWith(address), filesWith('"reeflex_version"')]).toEqual(["", ""]);
  }, 300_000);

  test.runIf(postgresUrl)("is encrypted once by two servers that start together", async () => {
    const DATABASE_URL = await newPostgresDatabase();
    const servers = [1, 2].map(() => ({
      DATABASE_URL,
      HOLDPOINT_DATA_DIR: copyData(RELEASE_1, { withDatabase: false }),
    }));
    const firstMigration = new Map([...(await readMigrations())].slice(0, 1));
    await restoreTo(servers[0], join(RELEASE_1, "backup.gz"), firstMigration);
    const quoting = `SELECT FROM pg_stats WHERE strpos(histogram_bounds::text, '${address}') > 0`;
    const statistics = async () => (await onPostgres(quoting, DATABASE_URL)).rowCount;
    expect(await statistics()).toBe(1);
    const [t] = await Promise.all(servers.map((variables) => start({ variables, settings })));
    await expectEncrypted(t);
    expect(await statistics()).toBe(0);
  });
});

/** Puts every envelope back as release 1 would have it, had its masking missed the secret. */
async function unencrypt(t) {
  const { db, orgId } = t.portal;
  const summaries = await db.envelope.findMany({ select: { entryIndex: true, summary: true } });
  const stored = await storedEnvelopes(t);
  const data = summaries.map(({ entryIndex, summary }) => {
    const { salt, body } = stored.get(Number(entryIndex));
    return { orgId, entryIndex, salt, body, summary: summary.replace(/⟦masked.*?⟧/g, SECRET) };
  });
  await db.plainEnvelope.createMany({ data });
  await db.envelope.deleteMany();
  return stored;
}

test("an erasure finds the calls of which release 1 kept only a summary", async () => {
  const t = await start();
  const gate = await t.addGate();
  const allow = async (ability, params) => {
    expect((await ask(gate, envelope({ ability, params }))).decision).toBe("allow");
    return (await t.entries()).at(-1).index;
  };
  const query = (name) => ({ sql: `SELECT * FROM people WHERE name = '${name}'` });
  const hold = async (name) =>
    (await held(t, gate, risky({ ability: "db/query", params: query(name) }))).opened_index;
  const write = (content) => allow("files/write", { path: "notes.txt", content });
  const erase = async (entry) =>
    (await t.admin.post("/api/v1/erasures", { entry, reason: "Asked for" })).body.erased;
  const jo = await allow("db/query", query("Jo"));
  const al = await allow("db/query", query("Al"));
  const writes = [await write("one"), await write("two")];
  const targets = await t.portal.db.envelope.findMany();
  await unencrypt(t);
  for (const { entryIndex, target } of targets) {
    await t.portal.db.plainEnvelope.updateMany({ where: { entryIndex }, data: { target } });
  }
  await encryptPlainRows(t.portal, () => {});

  const heldJo = await hold("Jo");
  const heldAl = await hold("Al");
  expect(await erase(heldJo)).toEqual([jo, heldJo]);
  expect(await erase(al)).toEqual([al, heldAl]);
  expect(await erase(writes[0])).toEqual([writes[0]]);
});

test("encrypting goes on where it was stopped, masks the summaries anew, and keeps a damaged row", async () => {
  const t = await start();
  const { db } = t.portal;
  const { gate, pushed } = await sendCommands(t);
  await gate.evidence(
    ...Array.from({ length: 600 }, (_, n) => evidenceRecord(withCommand(`ls ${n}`))),
  );
  const before = await unencrypt(t);
  expect(await foundInTables(t, [SECRET])).toEqual([SECRET]);
  const last = Math.max(...before.keys());

  await tamper(t, `ALTER TABLE envelope ADD CONSTRAINT power_cut CHECK (entry_index < ${last})`);
  await expect(encryptPlainRows(t.portal, () => {})).rejects.toThrow("power_cut");
  expect([await db.envelope.count(), await db.plainEnvelope.count()]).toEqual([500, before.size]);
  await tamper(t, "ALTER TABLE envelope DROP CONSTRAINT power_cut");
  await encryptPlainRows(t.portal, () => {});

  await indexBlocks(t.portal, new AbortController().signal);
  const found = async (path) => (await t.admin.get(`/api/v1${path}`)).body.items.length;
  expect(await storedEnvelopes(t)).toEqual(before);
  expect(await foundInTables(t, [SECRET])).toEqual([]);
  expect([await found("/inbox?q=invoices"), await found("/decisions?q=zanzibar")]).toEqual([3, 1]);
  expect(await logStatus(t)).toBe("intact");

  await unencrypt(t);
  await tamper(
    t,
    `UPDATE plain_envelope SET body = '{' WHERE entry_index = ${pushed.opened_index}`,
  );
  await encryptPlainRows(t.portal, () => {});
  expect((await storedEnvelopes(t)).get(pushed.opened_index).body).toBe("{");
  expect(await logStatus(t)).toBe("broken");
});
