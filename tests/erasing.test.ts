import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DAY } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import { eraseOldEnvelopes } from "@/lib/portal/operations/retention/retention-time";
import { linesOf } from "./support/bundles";
import {
  detailOf,
  evidenceOf,
  evidenceRecord,
  holdRecord,
  said,
  withCommand,
} from "./support/callers";
import { storedEnvelopes } from "./support/database-owner";
import { answer, ask, held } from "./support/engine";
import { envelope, risky, SYSTEMIC } from "./support/envelopes";
import {
  askForExport,
  buildNext,
  exportItem,
  exportNow,
  readBundle,
  travelTo,
} from "./support/exports";
import { decide, startPortal } from "./support/portal";

const PRIVATE = "mail jo.private@example.test";

let t, gate;

beforeEach(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
});
afterEach(() => {
  vi.restoreAllMocks();
  return t.close();
});

async function open(command, fields) {
  const record = holdRecord({ ...withCommand(command), ...fields });
  return { record, ...(await t.openHold(gate, record)) };
}
const erase = (entry) =>
  t.admin.post("/api/v1/erasures", { entry, reason: "Asked for by its subject" });
const statusesIn = ({ files }) =>
  linesOf(files["envelopes.jsonl"]).map((line) => JSON.parse(line).status);
const checkLog = async () =>
  JSON.parse((await t.admin.get("/api/v1/log/check")).body.trim().split("\n").at(-1));

async function tablesHolding(text) {
  const { db } = t.portal;
  const found = [];
  for (const {
    name,
  } of await db.$queryRaw`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'`) {
    if (
      (await db.$queryRawUnsafe(`SELECT 1 FROM "${name}" t WHERE strpos(t::text, $1) > 0`, text))
        .length > 0
    ) {
      found.push(name);
    }
  }
  const isInEnvelope = [...(await storedEnvelopes(t)).values()].some(({ body }) =>
    body.includes(text),
  );
  return [...new Set(isInEnvelope ? ["envelope", ...found] : found)];
}

test("an erasure takes every copy of one action's command, and the log still verifies", async () => {
  const hold = await open(PRIVATE);
  const other = await open("ls");
  await decide(t.admin, hold, "deny");
  const copy = withCommand(PRIVATE);
  await gate.evidence(evidenceOf(hold.record, {}, copy));
  await gate.evidence(evidenceOf(hold.record, { resolution: "rejected" }, copy));
  const holding = await exportNow(t);
  const empty = await exportNow(t, { to: "2001-01-01T00:00:00Z" });
  expect(await tablesHolding(PRIVATE)).toEqual(["envelope"]);

  const { body } = await erase(hold.opened_index);
  expect(body.erased).toHaveLength(3);
  await gate.evidence(
    evidenceOf(hold.record, { resolution: "rejected" }, { ...copy, decision_id: "later" }),
  );
  expect(await tablesHolding(PRIVATE)).toEqual([]);
  expect(await detailOf(t, hold)).toMatchObject({
    status: "denied",
    action: null,
    altered: null,
    command_erased: true,
    erased: { entry: body.entry, cause: "requested" },
  });
  expect((await detailOf(t, other)).action).not.toBeNull();
  expect(said(await t.admin.get(`/api/v1/attestations/${holding.item.id}/bundle`))).toMatch(
    /^410 erased/,
  );
  expect(await t.portal.db.bundleChunk.count({ where: { attestationId: holding.item.id } })).toBe(
    0,
  );
  expect((await readBundle(t, empty.item)).item.erased_index).toBeNull();
  expect(statusesIn(await exportNow(t))).toEqual(["erased", "kept", "erased", "erased"]);
  expect(said(await erase(hold.opened_index))).toMatch(/^404.*has been erased/);
  expect(said(await erase(0))).toMatch(/^404.*not the opening of a hold/);
});

test("a later record does not bring an erased command back, however it names the action", async () => {
  const hold = await open(PRIVATE);
  const copy = withCommand(PRIVATE);
  const lone = evidenceRecord({ verdict: "require_approval", ...copy });
  await gate.evidence(lone);
  await erase((await t.entries()).at(-1).index);
  await erase(hold.opened_index);
  expect(
    said(
      await gate.evidence(
        { ...evidenceOf(hold.record, {}, copy), hold: undefined },
        { ...lone, hold: { hold_id: "at-gate", resolution: "rejected" } },
      ),
    ),
  ).toBe("200");
  expect([(await t.entries()).at(-1).type, await tablesHolding("jo.private")]).toEqual([
    "decision.amended",
    [],
  ]);
});

test("presenting the void approval of an erased command does not bring it back", async () => {
  const action = withCommand(PRIVATE);
  const hold = await held(t, gate, action.envelope);
  await decide(t.admin, hold, "approve");
  await erase(hold.opened_index);
  const { decision, decision_id } = await ask(gate, hold.again);
  expect([decision, await tablesHolding("jo.private")]).toEqual(["deny", []]);

  const reported = evidenceRecord({ decision_id, verdict: "deny", ...action });
  expect(said(await gate.evidence(reported))).toBe("200");
  await t.admin.post("/api/v1/pause", { reason: "An incident" });
  expect(await answer(gate, hold.again)).toBe("deny frozen");
  expect(await tablesHolding("jo.private")).toEqual([]);
  expect(await checkLog()).toMatchObject({ status: "intact" });
  expect(statusesIn(await exportNow(t))).toEqual(["erased"]);
});

test("an erasure takes the same command from retries and other gates, and says how many", async () => {
  const command = `PGPASSWORD=zq7hunter2wx ${PRIVATE}`;
  const withParams = (params) => ({ params: { command, ...params } });
  const first = await held(t, gate, risky(withParams({ description: "Send it" })));
  const retry = await held(t, gate, risky(withParams({ description: "Try again", cwd: "/tmp" })));
  const different = await held(t, gate, risky({ params: { command: "mail ops@example.test" } }));
  const otherGate = await t.addGate();
  expect(await answer(otherGate, envelope(withParams({})))).toMatch(/^allow/);
  expect(await answer(otherGate, risky({ ...withParams({}), ...SYSTEMIC }))).toMatch(/^deny/);
  await otherGate.evidence(evidenceRecord(withCommand(command)));

  const preview = await t.admin.get(`/api/v1/erasures/preview?entry=${first.opened_index}`);
  expect(preview.body).toEqual({ copies: 5, of_other_actions: 4, pending_holds: 2 });
  expect((await erase(first.opened_index)).body.erased).toHaveLength(5);
  expect(await tablesHolding("jo.private")).toEqual([]);
  expect(await detailOf(t, retry)).toMatchObject({ status: "withdrawn", erased: { copies: 5 } });
  expect(await detailOf(t, different)).toMatchObject({ status: "pending", erased: null });
  expect(await checkLog()).toMatchObject({ status: "intact" });
});

test("a call of a tool is a copy only with the same arguments", async () => {
  const call = (params) => held(t, gate, risky({ ability: "crm/contacts", params }));
  for (const operation of [{}, { command: "remove" }]) {
    const first = await call({ ...operation, email: "jo.private@example.test" });
    const retry = await call({ email: "jo.private@example.test", ...operation });
    await call({ ...operation, email: "ops@example.test" });
    const { erased } = (await erase(first.opened_index)).body;
    expect(erased).toEqual([first.opened_index, retry.opened_index]);
  }
});

test("a tool's description is one of its arguments", async () => {
  const call = (params) => held(t, gate, risky({ ability: "desk/create_ticket", params }));
  for (const rest of [{ title: "Bug" }, {}]) {
    const first = await call({ ...rest, description: "A" });
    const retry = await call({ ...rest, description: "A" });
    await call({ ...rest, description: "B" });
    const { erased } = (await erase(first.opened_index)).body;
    expect(erased).toEqual([first.opened_index, retry.opened_index]);
  }
});

test("an erasure takes a command's masked copies, and no other that masks alike", async () => {
  const [own, other] = ["zq7hunter2wx", "kv4hunter9ab"].map((one) => `PGPASSWORD=${one} ls`);
  const hold = await held(t, gate, risky({ params: { command: own } }));
  const allowed = [];
  for (const command of [own, other]) {
    expect(await answer(gate, envelope({ params: { command } }))).toMatch(/^allow/);
    allowed.push((await t.entries()).at(-1).index);
    await gate.evidence(evidenceRecord({ verdict: "allow", ...withCommand(command) }));
    allowed.push((await t.entries()).at(-1).index);
  }
  const { erased } = (await erase(hold.opened_index)).body;
  expect(erased).toEqual([hold.opened_index, ...allowed.slice(0, 2)]);
});

test("a command that was presented with a hold's id is not erased wherever else it stands", async () => {
  const hold = await held(t, gate, risky({ params: { command: PRIVATE } }));
  const other = await held(t, gate, risky());
  await ask(gate, { ...other.again, approval: hold.again.approval });
  expect((await erase(hold.opened_index)).body.erased).toHaveLength(2);
  expect(await detailOf(t, other)).toMatchObject({ status: "pending", erased: null });
});

test("a command with more copies than one commit takes is erased whole", async () => {
  const hold = await open(PRIVATE);
  const batch = () => Array.from({ length: 700 }, () => evidenceRecord(withCommand(PRIVATE)));
  for (const records of [batch(), batch(), batch()]) await gate.evidence(...records);
  expect((await erase(hold.opened_index)).body.erased).toHaveLength(2101);
  expect([await tablesHolding(PRIVATE), (await checkLog()).status]).toEqual([[], "intact"]);
});

test("an erasure first ends a pending hold, and voids an unused approval", async () => {
  const pending = await open("a");
  const approved = await open("b");
  await decide(t.admin, approved, "approve");
  await erase(pending.opened_index);
  await erase(approved.opened_index);
  expect([await detailOf(t, pending), await detailOf(t, approved)]).toMatchObject([
    { status: "withdrawn" },
    { status: "approved", void_at: expect.any(String) },
  ]);
  expect((await gate.feed()).map(({ decision }) => decision)).toEqual(["expired", "expired"]);
  expect(said(await gate.holds({ ...approved.record, ...withCommand("c") }))).toMatch(
    /^422 hold_conflict/,
  );
  expect(await checkLog()).toMatchObject({ status: "intact" });
});

test("an export that was being built during an erasure is built again without the command", async () => {
  const hold = await open(PRIVATE);
  const asked = await askForExport(t);
  const { log } = t.portal;
  const commit = log.commit.bind(log);
  vi.spyOn(log, "commit").mockImplementationOnce(async (work) =>
    erase(hold.opened_index).then(() => commit(work)),
  );
  await buildNext(t);
  expect((await exportItem(t, asked)).status).toBe("building");
  await buildNext(t);
  expect(statusesIn(await readBundle(t, asked))).toEqual(["erased"]);
});

test("commands are erased once their time is over, and a time under six months gets a warning and a finding", async () => {
  expect((await t.admin.post("/api/v1/retention", { days: 365 })).body).toEqual({
    days: 365,
    warning: null,
  });
  expect((await t.admin.post("/api/v1/retention", { days: 30 })).body.warning).toMatch(
    /under six months/,
  );
  const old = await open(PRIVATE, { expires_ts: null });
  await gate.evidence(evidenceRecord(withCommand(PRIVATE)));
  const sweep = () => eraseOldEnvelopes(t.portal, new AbortController().signal);
  await travelTo(t, now() + 29n * DAY);
  t.admin = await t.signIn("admin@example.test");
  await gate.evidence(evidenceRecord(withCommand("ls")));
  await sweep();
  expect(await t.portal.db.envelope.count()).toBe(3);
  await travelTo(t, now() + 2n * DAY);
  await Promise.all([sweep(), sweep()]);
  expect([await tablesHolding(PRIVATE), await t.portal.db.envelope.count()]).toEqual([[], 1]);
  expect((await t.admin.get(`/api/v1/inbox/${old.id}`)).body).toMatchObject({
    status: "withdrawn",
    erased: { cause: "retention" },
  });
  expect((await exportNow(t)).findings.map(({ code }) => code)).toEqual(["short_retention"]);
});

test("a command that was removed in the database cannot pass for an erased one", async () => {
  const hold = await open(PRIVATE);
  const { db, orgId } = t.portal;
  await db.envelope.deleteMany();
  await db.erasure.create({ data: { orgId, entryIndex: hold.opened_index, erasedIndex: 0 } });
  expect(said(await decide(t.admin, hold, "approve"))).toMatch(/^409 record_altered/);
  expect(await checkLog()).toMatchObject({
    status: "broken",
    detail: expect.stringContaining("no entry erased it"),
  });
});
