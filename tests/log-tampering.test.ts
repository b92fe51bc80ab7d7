import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { signCheckpoint } from "@/lib/core/crypto/checkpoint";
import { ed25519FromSeed } from "@/lib/core/crypto/primitives";
import { noteSigner } from "@/lib/core/crypto/signed-note";
import { audit } from "./support/auditor";
import { evidenceRecord, holdRecord, withCommand } from "./support/callers";
import { backUp, dump, tamper } from "./support/database-owner";
import { checkEvents, mark, openSecondLog, refusal } from "./support/log";
import { decide, startPortal } from "./support/portal";

// Where the first entries stand. Marks follow them, up to LAST, so that the check needs more than
// one page.
const ADMIN_JOINED = 1;
const GATE = 2;
const OPENED = 3;
const DECIDED = 4;
const PENDING = 5;
const DECISION = 6;
const TOKEN = 7;
const INVITATION = 8;
const REVOKED_GATE = 10;
const LAST = 519;

let t, gate, restore, earlierCheckpoint;

beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate({ environment: "production" });
  await decide(
    t.admin,
    await t.openHold(gate, holdRecord(withCommand("rm -rf /srv/uploads"))),
    "deny",
  );
  await t.openHold(gate, holdRecord());
  await gate.push("/api/v1/evidence", [evidenceRecord({ verdict: "deny" })]);
  await t.admin.post("/api/v1/me/tokens", { name: "script", scopes: ["read"] });
  await t.admin.post("/api/v1/invitations", { email: "new@example.test", role: "auditor" });
  await t.admin.post(`/api/v1/gates/${(await t.addGate({ name: "revoked" })).id}/revoke`);
  await t.portal.log.commit(async (commit) => {
    while (commit.tip.frontier.size < LAST) mark(commit);
  });
  earlierCheckpoint = (await t.portal.log.head()).checkpoint;
  await t.portal.log.commit(async (commit) => mark(commit));
  restore = await backUp(t);
});
afterAll(() => t.close());

const edit = (index, from, to) =>
  `UPDATE log_entry SET line = replace(line, '${from}', '${to}') WHERE index = ${index}`;
const rehash = (index) =>
  `UPDATE log_entry SET hashes = sha256('\\x00'::bytea || convert_to(line, 'UTF8'))
   || substring(hashes FROM 33) WHERE index = ${index}`;
const spoilTopHash = (index) =>
  `UPDATE log_entry SET hashes = overlay(hashes PLACING sha256('x') FROM length(hashes) - 31) WHERE index = ${index}`;
const move = (from, to) => `UPDATE log_entry SET index = ${to} WHERE index = ${from}`;
const copyEntry = (from, to) =>
  `INSERT INTO log_entry SELECT org_id, ${to}, line, hashes, type, hold FROM log_entry WHERE index = ${from}`;
const copyRow = (table, changes) =>
  `INSERT INTO ${table} SELECT (jsonb_populate_record(original, '${JSON.stringify(changes)}')).* FROM ${table} original LIMIT 1`;
const result = async () => (await checkEvents(t.admin)).at(-1);

describe("the check of the whole log", () => {
  afterEach(() => restore());

  test("passes an untouched log, and reports its progress", async () => {
    const events = await checkEvents(t.admin);
    expect(events.at(-1)).toEqual({
      status: "intact",
      size: LAST + 1,
      root: (await t.admin.get("/api/v1/log")).body.head.root,
    });
    expect(events.filter(({ stage }) => stage === "entries").map(({ checked }) => checked)).toEqual(
      [0, 500, LAST + 1],
    );
  });

  test.each([
    ["a denial edited into an approval", DECIDED, [edit(DECIDED, "deny", "approve")]],
    [
      "that edit with its hash mended",
      DECIDED,
      [edit(DECIDED, "deny", "approve"), rehash(DECIDED)],
    ],
    ["the first entry edited", 0, [edit(0, "portal", "someone"), rehash(0)]],
    ["the last of a page edited", 499, [edit(499, "mark", "other"), rehash(499)]],
    ["the first of a page edited", 500, [edit(500, "mark", "other"), rehash(500)]],
    ["the last entry edited", LAST, [edit(LAST, "mark", "other"), rehash(LAST)]],
    ["only white space added", 20, [edit(20, '"v":', '"v": '), rehash(20)]],
    ["a link edited", 20, [edit(20, '"prev":"', '"prev":"0'), rehash(20)]],
    ["an entry backdated", 20, [edit(20, '"time":"2', '"time":"1'), rehash(20)]],
    ["an entry that is not JSON", 20, [edit(20, "{", "["), rehash(20)]],
    ["two edits", 20, [edit(300, "mark", "other"), edit(20, "mark", "other")]],
    ["the first entry deleted", 0, ["DELETE FROM log_entry WHERE index = 0"]],
    ["an entry deleted", DECIDED, [`DELETE FROM log_entry WHERE index = ${DECIDED}`]],
    ["the end cut off", 510, ["DELETE FROM log_entry WHERE index >= 510"]],
    ["two entries swapped", 20, [move(20, -1), move(22, 20), move(-1, 22)]],
    ["an entry added past the head", LAST + 1, [copyEntry(DECIDED, LAST + 1)]],
    ["an entry added before the first", -1, [copyEntry(DECIDED, -1)]],
    ["a subtree's hash changed", 31, [spoilTopHash(31)]],
    [
      "an entry filed under another type",
      DECIDED,
      [`UPDATE log_entry SET type = 'hold.expired' WHERE index = ${DECIDED}`],
    ],
    [
      "an entry taken out of its hold's history",
      DECIDED,
      [`UPDATE log_entry SET hold = NULL WHERE index = ${DECIDED}`],
    ],
  ])("names the first bad entry after %s", async (_, index, statements) => {
    await tamper(t, ...statements);
    expect(await result()).toMatchObject({ status: "broken", index });
  });

  test.each([
    ["UPDATE hold SET status = 'approved' WHERE status = 'denied'", OPENED],
    ["UPDATE hold SET decided_by = 'other@example.test' WHERE status = 'denied'", OPENED],
    ["UPDATE hold SET expires_at = expires_at + 1 WHERE status = 'pending'", PENDING],
    ["DELETE FROM hold WHERE status = 'pending'", PENDING],
    [
      copyRow("hold", {
        id: "hold_x",
        hold_id: "x",
        opened_index: 20,
        status: "pending",
        closed_index: null,
        closed_at: null,
      }),
      null,
    ],
    [
      copyRow("hold", {
        id: "hold_x",
        hold_id: "x",
        opened_index: 9000,
        status: "pending",
        closed_index: null,
        closed_at: null,
      }),
      null,
    ],
    [
      "UPDATE envelope SET encrypted = set_byte(encrypted, 99, get_byte(encrypted, 99) # 1)",
      OPENED,
    ],
    ["DELETE FROM envelope", OPENED],
    [copyRow("envelope", { entry_index: PENDING }), null],
    ["UPDATE decision SET verdict = 'allow'", DECISION],
    ["UPDATE decision SET resolution = 'approved'", DECISION],
    ["DELETE FROM decision", DECISION],
    [copyRow("decision", { decision_id: "x", entry_index: 20 }), null],
    ["UPDATE member SET role = 'auditor'", ADMIN_JOINED],
    [copyRow("member", { id: "member_x", email: "x@example.test" }), null],
    ["UPDATE gate SET environment = 'staging' WHERE revoked_at IS NULL", GATE],
    ["UPDATE gate SET core_url = 'https://engine.example.test' WHERE revoked_at IS NULL", GATE],
    ["UPDATE gate SET revoked_at = NULL", REVOKED_GATE],
    ["UPDATE api_token SET scopes = '{read,deny}'", TOKEN],
    ["UPDATE api_token SET expires_at = expires_at + 1", TOKEN],
    [copyRow("api_token", { id: "token_x", token_hash: "x" }), null],
    ["UPDATE invitation SET role = 'admin'", INVITATION],
    [copyRow("invitation", { id: "invite_x", token_hash: "x" }), null],
  ])("finds %s", async (statement, index) => {
    await tamper(t, statement);
    expect(await result()).toMatchObject({ status: "broken", index });
  });

  test("names the first entry that a head which was put back no longer covers", async () => {
    await tamper(t, `UPDATE log_head SET checkpoint = '${earlierCheckpoint}'`);
    expect(await result()).toMatchObject({ status: "broken", index: LAST });
  });

  test("is not needed to keep a receipt for an edited entry from going out", async () => {
    await tamper(t, edit(DECIDED, "deny", "approve"), rehash(DECIDED));
    expect(await t.admin.get(`/api/v1/log/entries/${DECIDED}/receipt`)).toMatchObject(
      refusal(503, "log_unverified"),
    );
  });
});

describe("nothing is signed over", () => {
  const strangersHead = (head) =>
    signCheckpoint(
      head,
      noteSigner(t.portal.log.keyring.origin, ed25519FromSeed(Buffer.alloc(32, 9))),
    );

  async function expectRefusalUntilMended(statements) {
    const mend = await backUp(t);
    await tamper(t, ...statements);
    const logRows = async () =>
      (await dump(t)).split("\n").filter((row) => /"(checkpoint|line)":/.test(row));
    const before = await logRows();
    try {
      expect((await gate.push("/api/v1/holds", [holdRecord()])).status).toBe(503);
      expect((await t.admin.get("/api/v1/status")).body.problem).toMatchObject({
        code: "log_unverified",
        can_acknowledge: false,
      });
      expect(await t.admin.post("/api/v1/gates", { name: "refused" })).toMatchObject(
        refusal(503, "log_unverified"),
      );
      expect(
        await t.admin.post("/api/v1/log/acknowledge-restore", { reason: "Trying" }),
      ).toMatchObject(refusal(503, "log_unverified"));
      expect(await result()).toMatchObject({ status: "broken" });
      expect(await logRows()).toEqual(before);
    } finally {
      await mend();
    }
    await t.addGate();
    expect((await audit(t.admin)).at(-1).type).toBe("gate.registered");
  }

  test.each([
    [
      "a head with another size",
      ({ size }) => [
        `UPDATE log_head SET checkpoint = replace(checkpoint, E'\\n${size}\\n', E'\\n${size - 1}\\n')`,
      ],
    ],
    [
      "a head signed with another key",
      (head) => [`UPDATE log_head SET checkpoint = '${strangersHead(head)}'`],
    ],
    ["a missing head", () => ["DELETE FROM log_head"]],
    ["subtree hashes that do not give the root", () => [spoilTopHash(511)]],
    ["an edited last entry", ({ size }) => [edit(size - 1, "mark", "other")]],
    [
      "an edited last entry with its hash mended",
      ({ size }) => [edit(size - 1, "mark", "other"), rehash(size - 1)],
    ],
    ["a missing last entry", ({ size }) => [`DELETE FROM log_entry WHERE index = ${size - 1}`]],
    ["an unsigned tail", ({ size }) => [copyEntry(DECIDED, size)]],
  ])("%s, when another server wrote last", async (_, statementsFor) => {
    const { log } = await openSecondLog(t);
    await log.commit(async (commit) => mark(commit));
    await log.close();
    await expectRefusalUntilMended(statementsFor(await log.head()));
  });

  test("an unsigned tail behind the head that this server just wrote", async () => {
    await t.addGate();
    await expectRefusalUntilMended([copyEntry(DECIDED, (await t.portal.log.head()).size)]);
  });
});
