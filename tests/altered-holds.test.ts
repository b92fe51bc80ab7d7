import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { detailOf, holdRecord, inSeconds, said, typesOf, withCommand } from "./support/callers";
import { forgedEnvelope, tamper } from "./support/database-owner";
import { decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const FEED = "/api/v1/holds/resolutions";
const openHold = (fields = {}) =>
  t.openHold(gate, holdRecord({ ...withCommand("rm -rf /srv"), ...fields }));
const editRow = ({ id }, data) => t.portal.db.hold.update({ where: { id }, data });
const editEnvelope = async (hold, data) =>
  tamper(t, await forgedEnvelope(t, hold.opened_index, data));
const REOPENED = {
  status: "pending",
  closedIndex: null,
  closedAt: null,
  decidedBy: null,
  closedReason: null,
};

/** As the database's owner could, who is not bound by its triggers. */
async function editEntry(index, from, to) {
  await t.portal.db.$executeRaw`ALTER TABLE log_entry DISABLE TRIGGER USER`;
  await t.portal.db
    .$executeRaw`UPDATE log_entry SET line = replace(line, ${from}, ${to}) WHERE index = ${index}`;
  await t.portal.db.$executeRaw`ALTER TABLE log_entry ENABLE TRIGGER USER`;
}

async function expectUnapprovable(hold) {
  const shown = await detailOf(t, hold);
  expect(shown.altered).toEqual(expect.any(String));
  for (const digest of [hold.digest, shown.digest]) {
    expect(said(await decide(t.admin, { ...hold, digest }, "approve"))).toMatch(
      /^409 record_altered/,
    );
  }
  expect(JSON.stringify(await gate.feed())).not.toContain('"approve"');
  return shown;
}

describe("a hold cannot be approved", () => {
  test.each([
    { verb: "read" },
    { environment: "dev" },
    { system: "sandbox" },
    { count: 1 },
    { agentId: "agent:trusted" },
    { rule: "other" },
    { holdId: "other" },
    { decisionId: "other" },
    { envelopeHash: "cd".repeat(32) },
    { digest: "cd".repeat(32) },
    { expiresAt: 4e15 },
  ])("once its row was given %j", async (change) => {
    const hold = await openHold();
    await editRow(hold, change);
    await expectUnapprovable(hold);
  });

  test("once it was moved to another gate", async () => {
    const hold = await openHold();
    await editRow(hold, { gateId: (await t.addGate()).id });
    await expectUnapprovable(hold);
  });

  test.each([
    ["denied", (hold) => decide(t.admin, hold, "deny")],
    ["withdrawn", ({ hold_id }) => gate.withdraw({ hold_id })],
  ])("once it was %s and its row was set back to pending", async (_status, close) => {
    const hold = await openHold();
    await close(hold);
    await editRow(hold, REOPENED);
    await expectUnapprovable(hold);
  });

  test("when the log never opened it", async () => {
    const row = await t.portal.db.hold.findUnique({ where: { id: (await openHold()).id } });
    await expectUnapprovable(
      await t.portal.db.hold.create({
        data: { ...row, id: "hold_forged", holdId: "forged", openedIndex: 1_000_000 },
      }),
    );
  });

  test.each([
    [
      "replaced",
      (hold) => editEnvelope(hold, { body: JSON.stringify(withCommand("ls").envelope) }),
    ],
    ["made unreadable", (hold) => editEnvelope(hold, { body: "{" })],
    ["given another salt", (hold) => editEnvelope(hold, { salt: Buffer.alloc(32) })],
    [
      "cut short",
      (hold) =>
        tamper(t, `UPDATE envelope SET encrypted = '' WHERE entry_index = ${hold.opened_index}`),
    ],
    [
      "deleted",
      (hold) => t.portal.db.envelope.deleteMany({ where: { entryIndex: hold.opened_index } }),
    ],
  ])("once its envelope was %s, and that envelope is not shown", async (_how, alter) => {
    const hold = await openHold();
    await alter(hold);
    expect(await expectUnapprovable(hold)).toMatchObject({ action: null, summary: null });
    expect(said(await t.admin.post(`/api/v1/inbox/${hold.id}/reveal`))).toMatch(
      /^409 record_altered/,
    );
  });

  test("once its opening entry was altered, even with a row to match", async () => {
    const hold = await openHold();
    await editEntry(hold.opened_index, '"production"', '"dev"');
    await editRow(hold, { environment: "dev", digest: (await detailOf(t, hold)).history[0].hash });
    await expectUnapprovable(hold);
    expect(await typesOf(t, gate)).toEqual(["hold.opened"]);
  });
});

test("the detail's summary comes from the sealed envelope, and not from its search copy", async () => {
  const hold = await openHold();
  await editEnvelope(hold, { summary: "ls" });
  expect((await detailOf(t, hold)).summary).toBe("rm -rf /srv");
});

describe("the feed never says approve", () => {
  test("for a denial whose row says approved", async () => {
    const hold = await openHold();
    await decide(t.admin, hold, "deny");
    await editRow(hold, { status: "approved" });
    expect(await gate.feed()).toMatchObject([{ decision: "deny" }]);
  });

  test("for a pending hold whose row says approved", async () => {
    const hold = await openHold();
    await editRow(hold, { status: "approved", closedIndex: hold.opened_index, closedAt: 1 });
    expect(said(await gate.get(FEED))).toMatch(/^503 log_unverified/);
  });

  test("for a denial whose entry says approve", async () => {
    const { body: hold } = await decide(t.admin, await openHold(), "deny");
    await editEntry(hold.closed_index, '"decision":"deny"', '"decision":"approve"');
    await editRow(hold, { status: "approved" });
    expect(said(await gate.get(FEED))).toMatch(/^503 log_unverified/);
  });

  test("for an approval that was delivered before, and then rewritten to name another hold", async () => {
    const { body: hold } = await decide(
      t.admin,
      await openHold({ hold_id: "harmless" }),
      "approve",
    );
    expect(await gate.feed()).toMatchObject([{ decision: "approve" }]);
    await editEntry(hold.closed_index, '"harmless"', '"harmful"');
    await editRow(hold, { holdId: "harmful" });
    expect(said(await gate.get(FEED))).toMatch(/^503 log_unverified/);
  });

  test.each(["this", "another"])(
    "for a hold whose row borrows the approval of a hold of %s gate",
    async (whose) => {
      const lender = whose === "this" ? gate : await t.addGate();
      const { body: approved } = await decide(
        t.admin,
        await t.openHold(lender, holdRecord()),
        "approve",
      );
      const { closedIndex, closedAt } = await t.portal.db.hold.findUnique({
        where: { id: approved.id },
      });
      const hold = await openHold();
      await editRow(approved, REOPENED);
      await editRow(hold, { status: "approved", closedIndex, closedAt });
      expect(said(await gate.get(`${FEED}?hold_id=${hold.hold_id}`))).toMatch(
        /^503 log_unverified/,
      );
    },
  );

  test("in answer to a question about another hold_id", async () => {
    await editRow((await decide(t.admin, await openHold(), "approve")).body, { holdId: "harmful" });
    expect(said(await gate.get(`${FEED}?hold_id=harmful`))).toMatch(/^503 log_unverified/);
  });

  test("a second time, for an approval whose row was moved past the cursor", async () => {
    const { body: hold } = await decide(t.admin, await openHold(), "approve");
    await editRow(hold, { closedAt: Date.parse(inSeconds(60)) * 1000 });
    expect(said(await gate.get(`${FEED}?since=${hold.closed_at}`))).toMatch(/^503 log_unverified/);
  });
});
