import { afterAll, beforeAll, expect, test } from "vitest";
import {
  audit,
  entryHash,
  isConsistent,
  openCheckpoint,
  readLines,
  rootOf,
  verifyReceipt,
} from "./support/auditor";
import { evidenceRecord, holdRecord, withCommand } from "./support/callers";
import { refusal } from "./support/log";
import { ADMIN, decide, startPortal } from "./support/portal";

const REASON = 'Geprüft ✅ "quoted" \\ back\nslash \u2028 שלום \u001b';
let t, key, hold, lines;

beforeAll(async () => {
  t = await startPortal();
  const gate = await t.addGate();
  hold = await t.openHold(gate, holdRecord(withCommand("rm -rf /srv/uploads")));
  await decide(t.admin, hold, "deny", REASON);
  await gate.push(
    "/api/v1/evidence",
    Array.from({ length: 8 }, () => evidenceRecord()),
  );
  key = (await t.admin.get("/api/v1/log/key")).body;
  lines = await readLines(t.admin);
});
afterAll(() => t.close());

const headAt = (size) => ({ size, root: rootOf(lines.slice(0, size)) });

test("the chain and its checkpoint verify with nothing but the published formats", async () => {
  const entries = await audit(t.admin);
  expect(entries.map(({ type }) => type)).toEqual([
    "log.created",
    "member.joined",
    "gate.registered",
    "hold.opened",
    "hold.decided",
    ...Array(8).fill("decision.received"),
  ]);
  expect(entries[0].data.verifier_key).toBe(key);
  expect((await t.admin.get("/api/v1/log")).body).toMatchObject({
    verifier_key: key,
    head: { size: 13, root: rootOf(lines).toString("hex") },
  });
});

test("a decision's entry names the hold, its digest, the person, the reason and how they signed in", () => {
  expect(hold.digest).toBe(entryHash(lines[3]).toString("hex"));
  expect(JSON.parse(lines[4])).toMatchObject({
    actor: { type: "user" },
    data: {
      hold: hold.id,
      digest: hold.digest,
      person: { email: ADMIN.email },
      decision: "deny",
      reason: REASON,
      authentication: "password",
    },
  });
});

test("a command stays beside the log, and its entry holds only a salted hash", () => {
  expect(JSON.parse(lines[3]).data.envelope).toEqual({
    commitment: expect.stringMatching(/^[0-9a-f]{64}$/),
    has_command: true,
  });
  expect(lines.join("\n")).not.toContain("/srv/uploads");
});

test("every entry has a receipt that verifies offline", async () => {
  for (const [index, line] of lines.entries()) {
    const { body, headers } = await t.admin.get(`/api/v1/log/entries/${index}/receipt`);
    expect(verifyReceipt(body, key)).toBe(line);
    expect(headers.get("content-disposition")).toBe(
      `attachment; filename="entry-${index}.tlog-proof"`,
    );
  }
});

test("a receipt cannot be made to say that a denial was an approval", async () => {
  const { body } = await t.admin.get("/api/v1/log/entries/4/receipt");
  const forged = Buffer.from(lines[4].replace('"deny"', '"approve"')).toString("base64");
  expect(() => verifyReceipt(body.replace(/^extra .*$/m, `extra ${forged}`), key)).toThrow(
    "does not give the root",
  );
});

test("every size of the log is proved to continue every earlier one, and no other history", async () => {
  for (let to = 1; to <= lines.length; to += 1) {
    for (let from = 1; from <= to; from += 1) {
      const { body } = await t.admin.get(`/api/v1/log/consistency?from=${from}&to=${to}`);
      expect(body).toMatchObject({ from, to });
      expect(isConsistent(headAt(from), headAt(to), body.proof)).toBe(true);
      expect(
        isConsistent({ size: from, root: entryHash("another history") }, headAt(to), body.proof),
      ).toBe(false);
    }
  }
});

test("with no end given, a consistency proof leads to the signed head", async () => {
  const head = openCheckpoint((await t.admin.get("/api/v1/log/checkpoint")).body, key);
  expect(
    isConsistent(headAt(3), head, (await t.admin.get("/api/v1/log/consistency?from=3")).body.proof),
  ).toBe(true);
});

test.each([
  "",
  "from=5&to=4",
  "from=1&to=14",
  "from=14",
  "from=-1",
  "from=1.5",
  "from=99999999999999999999",
])("no consistency proof is made for %j", async (query) => {
  expect(await t.admin.get(`/api/v1/log/consistency?${query}`)).toMatchObject(
    refusal(422, "invalid_request"),
  );
});

test.each(["13", "-1", "1e1", "first", "99999999999999999999"])(
  "there is no entry or receipt at %s",
  async (index) => {
    expect(await t.admin.get(`/api/v1/log/entries/${index}`)).toMatchObject(
      refusal(404, "not_found"),
    );
    expect(await t.admin.get(`/api/v1/log/entries/${index}/receipt`)).toMatchObject(
      refusal(404, "not_found"),
    );
  },
);

test("entries are listed newest first by subject, with their links and whose word they are", async () => {
  const first = (await t.admin.get("/api/v1/log/entries?about=holds&limit=1")).body;
  expect(first.items).toMatchObject([
    {
      index: 4,
      hold: hold.id,
      source: "portal",
      prev: hold.digest,
      sentence: expect.stringContaining(ADMIN.email),
    },
  ]);
  expect(
    (await t.admin.get(`/api/v1/log/entries?about=holds&limit=1&cursor=${first.next_cursor}`)).body,
  ).toMatchObject({ items: [{ index: 3, source: "gate", hash: hold.digest }], next_cursor: null });
  expect(await t.admin.get("/api/v1/log/entries?cursor=nonsense")).toMatchObject(
    refusal(422, "invalid_request"),
  );
});

test.each([
  "UPDATE log_entry SET line = '{}' WHERE index = 4",
  "DELETE FROM log_entry WHERE index = 12",
  "TRUNCATE log_entry",
  "INSERT INTO log_entry TABLE log_entry ON CONFLICT (org_id, index) DO UPDATE SET line = '{}'",
])("the database refuses %s", async (statement) => {
  await expect(t.portal.db.$executeRawUnsafe(statement)).rejects.toThrow("append-only");
  expect(await readLines(t.admin)).toEqual(lines);
});
