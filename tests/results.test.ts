import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { resultWarning } from "@/lib/core/wording/result-words";
import {
  detailOf,
  entriesOf,
  evidenceRecord,
  holdRecord,
  succeeded,
  typesOf,
} from "./support/callers";
import { dumpWithKey } from "./support/database-owner";
import { ask, held } from "./support/engine";
import { connectAgent, envelope, risky, SYSTEMIC } from "./support/envelopes";
import { fateOf, granted, toolCalls } from "./support/grants";
import { checkEvents } from "./support/log";
import { addChannel, addHook, addMail, NOTIFYING } from "./support/notified";
import { decide, startPortal } from "./support/portal";
import { connected, SLACK_APP, startSlack, wordsOf } from "./support/slack";
import { addRule } from "./support/team";

const HASH = "c0".repeat(32);

let t, slack, gate, agent;
beforeAll(async () => {
  slack = await startSlack();
  t = await startPortal({ ...NOTIFYING, slack });
});
beforeEach(async () => {
  gate = await t.addGate();
  agent = await connectAgent(gate, t.admin);
});
afterAll(async () => {
  const last = await lastCheck();
  await t.close().then(slack.close);
  expect(last).toMatchObject({ status: "intact" });
});

const lastCheck = async () => (await checkEvents(t.admin)).at(-1);
const send = (body, caller = agent) => caller.post("/v1/results", { status: "succeeded", ...body });
const report = (...given) => succeeded(send(...given));
const running = (command) => risky({ params: { command, cwd: "/app" } });
const decisionOf = async ({ decision_id }) =>
  (await t.admin.get(`/api/v1/decisions?q=${decision_id}`)).body.items[0];

async function spent(sent = risky()) {
  const hold = await held(t, agent, sent);
  await decide(t.admin, hold, "approve");
  return { ...hold, spend: await ask(agent, hold.again) };
}

async function resultOf(hold, body = {}, caller = agent) {
  await report({ hold_id: hold.hold_id, ...body }, caller);
  return (await detailOf(t, hold)).result;
}

test("a result is logged once by any of its ids, and a contradiction never replaces it", async () => {
  const hold = await spent();
  const { hold_id } = hold;
  expect(await detailOf(t, hold)).toMatchObject({ result: null, later_results: [] });
  const told = { status: "failed", exit_code: 2, duration_ms: 1500, output_sha256: HASH };
  const ids = [
    { hold_id },
    { decision_id: hold.decision_id },
    { decision_id: hold.spend.decision_id },
  ];
  const receipts = await Promise.all(ids.map((id) => report({ ...id, ...told })));
  expect(receipts.filter(({ recorded }) => recorded)).toHaveLength(1);
  expect(await report({ hold_id, status: "failed" })).toEqual({ ...receipts[0], recorded: false });
  expect((await entriesOf(t, gate)).at(-1).data).toMatchObject({
    hold: hold.id,
    about: hold.opened_index,
    authority: "approved",
    envelope: null,
    reported: told,
  });

  for (const exit_code of [0, 3, 4]) await report({ hold_id, exit_code });
  expect((await send({ hold_id, exit_code: 5 })).status).toBe(409);
  await report({ hold_id, differs: true });
  const detail = await detailOf(t, hold);
  expect(detail).toMatchObject({ altered: null, result: { ...told, differs: false } });
  expect(detail.later_results.map(({ exit_code }) => exit_code)).toEqual([0, 3, 4, null]);
  expect(detail.history.at(-5).sentence).toMatch(/reported that .* failed with exit code 2\.$/);
  const [listed] = (await t.admin.get(`/api/v1/inbox?status=closed&gate=${gate.id}`)).body.items;
  for (const item of [listed, await decisionOf(hold.spend)]) {
    expect(item.result).toEqual(detail.result);
  }
});

test("a result says how its action stood, and borrows no approval", async () => {
  const open = () => held(t, agent, risky());
  const [pending, unspent, denied, withdrawn] = await Promise.all([1, 2, 3, 4].map(open));
  await decide(t.admin, unspent, "approve");
  await decide(t.admin, denied, "deny");
  await agent.post(`/v1/holds/${withdrawn.hold_id}/withdraw`);
  for (const hold of [pending, unspent, withdrawn]) {
    expect((await resultOf(hold)).authority).toBe("unapproved");
  }
  const refusal = await ask(agent, denied.again);
  expect((await resultOf(denied, { decision_id: refusal.decision_id })).authority).toBe("denied");
  expect((await ask(agent, unspent.again)).decision).toBe("allow");

  const used = await spent();
  for (const denial of [await ask(agent, used.again), await ask(agent, envelope(SYSTEMIC))]) {
    await report({ decision_id: denial.decision_id });
    expect((await decisionOf(denial)).result.authority).toBe("denied");
  }
  expect((await detailOf(t, used)).result).toBeNull();

  const pushed = await t.openHold(gate, holdRecord());
  await decide(t.admin, pushed, "approve");
  expect((await resultOf(pushed, { decision_id: "not-sent-yet" }, gate)).authority).toBe(
    "approved",
  );
});

test("a hold that its gate resolved stands as the gate said, and an approval there is no warning", async () => {
  const standings = [];
  for (const resolution of ["approved", "rejected", "expired"]) {
    const hold = await held(t, agent, risky());
    const { hold_id, decision_id, envelope_hash } = hold;
    const claim = { hold_id, resolution, decided_by: { type: "human", id: "ada" } };
    const record = evidenceRecord({ envelope_hash, verdict: "require_approval", hold: claim });
    await gate.evidence({ ...record, decision_id });
    const result = await resultOf(hold);
    standings.push([result.authority, resultWarning(result) !== null]);
  }
  expect(standings).toEqual([
    ["approved_at_gate", false],
    ["denied", true],
    ["unapproved", true],
  ]);
});

test("an envelope that is rebuilt after the run differs only by what was asked", async () => {
  const sent = running("rm -rf ./build");
  const differs = async (more) =>
    (await resultOf(await spent(sent), { envelope: { ...sent, ...more } })).differs;
  const context = { ...sent.context, branch: "other" };
  expect(await differs({ magnitude: { count: 987 }, context })).toBe(false);
  expect(await differs({ params: { ...sent.params, cwd: "/srv" } })).toBe(true);
  const described = { ...risky(), params: { ids: [1] }, context: {} };
  const more = { envelope: { ...described, magnitude: { count: 987 } } };
  expect((await resultOf(await spent(described), more)).differs).toBe(true);
});

test("a grant's use has its own result, and the grant goes on", async () => {
  const call = toolCalls();
  const grant = await granted(t, agent, call());
  const use = await ask(agent, call());
  await report({ decision_id: use.decision_id, status: "interrupted" });
  expect(await lastCheck()).toMatchObject({ status: "intact" });
  expect(await fateOf(agent, call())).toBe("granted");
  const { calls } = (await t.admin.get(`/api/v1/grants/${grant.id}`)).body;
  expect(calls.map(({ result }) => result)).toMatchObject([
    null,
    { status: "interrupted", authority: "granted" },
  ]);
});

test("a bad report, or one of another's action, is refused with the cause and logs nothing", async () => {
  const [hold, other] = [await spent(), await spent()];
  const { hold_id } = hold;
  const allowed = await ask(agent, envelope());
  const denied = await ask(agent, envelope(SYSTEMIC));
  const evidence = evidenceRecord();
  await gate.evidence(evidence);
  for (const [body, detail] of [
    [{}, "must have a hold_id or a decision_id"],
    [{ hold_id, status: "ok" }, "status must be one of succeeded, failed"],
    [{ hold_id, duration_ms: -1 }, "duration_ms must be at least 0"],
    [{ hold_id, output_sha256: "abc" }, "output_sha256 must be 64 hex digits"],
    [{ hold_id: "a\0" }, "U+0000"],
    [{ hold_id, decision_id: other.spend.decision_id }, "not a decision about the hold"],
    [{ decision_id: allowed.decision_id }, "allowed outright"],
    [{ decision_id: evidence.decision_id }, "allowed outright"],
  ]) {
    expect(await send(body, gate)).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining(detail) },
    });
  }
  const ids = [hold, hold.spend, allowed, denied].map(({ decision_id }) => ({ decision_id }));
  for (const stranger of [await connectAgent(gate, t.admin), await t.addGate()]) {
    for (const id of [{ hold_id }, ...ids]) expect((await send(id, stranger)).status).toBe(404);
  }
  expect(await typesOf(t, gate)).not.toContain("action.reported");
});

test("what ran is kept only if it differs, masked when shown, and erased with its action", async () => {
  const sent = running("rm -rf /srv/asked");
  const [same, byHash, hold] = [await spent(sent), await spent(), await spent(sent)];
  const asAsked = { envelope: sent, envelope_hash: same.envelope_hash.toUpperCase() };
  expect(await resultOf(same, asAsked)).toMatchObject({ differs: false, ran: null });
  expect(await resultOf(byHash, { envelope_hash: HASH })).toMatchObject({ differs: true });

  const secret = `ghp_${"a1B2".repeat(9)}`;
  const body = { envelope: running(`GITHUB_TOKEN=${secret} rm -rf /srv/instead`) };
  const result = await resultOf(hold, body);
  expect(result).toMatchObject({
    differs: true,
    ran: { summary: expect.stringMatching("instead") },
  });
  const whole = await t.admin.get(`/api/v1/decisions/${result.log_index}/command`);
  for (const shown of [(await detailOf(t, hold)).ran, whole.body]) {
    expect(JSON.stringify(shown)).toContain("/srv/instead");
    expect(JSON.stringify(shown)).not.toContain(secret);
  }
  const developer = await t.addMember("developer");
  expect((await developer.get(`/api/v1/decisions/${result.log_index}/command`)).status).toBe(404);
  expect((await report({ hold_id: hold.hold_id, ...body })).recorded).toBe(false);

  await succeeded(t.admin.post("/api/v1/erasures", { entry: hold.opened_index, reason: "Asked" }));
  expect((await report({ hold_id: hold.hold_id, ...body })).recorded).toBe(false);
  await report({ hold_id: hold.hold_id, ...body, status: "failed", differs: true });
  expect(await detailOf(t, hold)).toMatchObject({ ran: [], result: { ran: { erased: true } } });
  expect(await dumpWithKey(t)).not.toContain("/srv/instead");
});

test("no hash is kept of output that may be a secret", async () => {
  const hashOf = async (command, more) =>
    (await resultOf(await spent(running(command)), { output_sha256: HASH, ...more })).output_sha256;
  expect(await hashOf("rm -rf ./build")).toBe(HASH);
  expect(await hashOf("cat ~/.aws/credentials")).toBeNull();
  expect(await hashOf("rm -rf ./build", { envelope: running("cat ~/.ssh/id_rsa") })).toBeNull();
  expect(await hashOf("rm -rf ./build", { differs: true })).toBeNull();
});

test("the self-check finds a result's row that was moved, removed or added", async () => {
  const { db, orgId } = t.portal;
  const hold = await spent();
  const row = {
    orgId,
    aboutIndex: hold.opened_index,
    entryIndex: (await resultOf(hold)).log_index,
  };
  const become = async (rows) => {
    await db.result.deleteMany({ where: { entryIndex: { gte: row.entryIndex } } });
    await db.result.createMany({ data: rows });
  };
  onTestFinished(() => become([row]));
  for (const [rows, fault] of [
    [[{ ...row, aboutIndex: 1 }], "was changed"],
    [[], "is missing"],
    [[row, { ...row, entryIndex: 1e9 }], "no entry records"],
  ]) {
    await become(rows);
    expect((await lastCheck()).detail).toContain(fault);
  }
});

test("many warnings from one agent become one message, and hold back no other agent's", async () => {
  const mail = await addMail(t);
  for (const caller of [...Array(7).fill(agent), await connectAgent(gate, t.admin)]) {
    await report({ decision_id: (await ask(caller, envelope(SYSTEMIC))).decision_id }, caller);
  }
  await expect.poll(() => mail.messages).toHaveLength(4);
  const where = { channelId: mail.id, status: "waiting" };
  await expect.poll(() => t.portal.db.delivery.findMany({ where })).toMatchObject([{ alike: 3 }]);
  await t.portal.db.delivery.updateMany({ where, data: { dueAt: 0n } });
  await ask(agent, envelope());
  await expect.poll(() => JSON.stringify(mail.messages[4] ?? "")).toContain("3 more warnings");
});

test("programs hear of each result, Slack's message follows it, and only a warning is a new message", async () => {
  const app = await addChannel(t, { ...SLACK_APP, catch_all: false });
  await connected(t, app);
  const [routed, rest] = [await addHook(t, { catch_all: false }), await addHook(t)];
  const mail = await addMail(t);
  await addRule(t, gate, { channels: [app.id, routed.id] });
  const events = ({ requests }) =>
    requests.map(({ text }) => JSON.parse(text)).filter(({ type }) => type === "action.reported");
  const words = () => slack.messages.map(wordsOf);

  const hold = await held(t, agent, risky());
  await expect.poll(words).toHaveLength(1);
  await decide(t.admin, hold, "approve");
  await expect.poll(() => words()[0]).toContain("Not used yet.");
  await ask(agent, hold.again);
  await expect.poll(() => words()[0]).toContain("Used, and no result was reported.");
  await report({ hold_id: hold.hold_id, status: "failed", exit_code: 2 });
  await expect.poll(() => words()[0]).toContain("reported that it failed with exit code 2.");

  for (const exit_code of [0, 1]) {
    await report({ hold_id: hold.hold_id, exit_code, envelope: running("rm -rf /srv/private") });
  }
  const denial = await ask(agent, envelope(SYSTEMIC));
  await report({ decision_id: denial.decision_id });
  await expect.poll(() => events(rest)).toMatchObject([{ data: { authority: "denied" } }]);
  await expect.poll(() => t.portal.db.delivery.count({ where: { status: "waiting" } })).toBe(0);
  await expect
    .poll(() => events(routed).map(({ data }) => data.differs))
    .toEqual([false, true, true]);
  await expect.poll(words).toHaveLength(2);
  expect(words()[1]).toContain("what ran is not what was approved");
  const warnings = () =>
    mail.messages.map(({ subject }) => subject).filter((one) => /^Reported/.test(one));
  await expect
    .poll(warnings)
    .toEqual([
      "Reported: what ran is not what was approved",
      "Reported: it ran, despite the denial",
    ]);
  expect(JSON.stringify([words(), mail.messages, events(routed)])).not.toContain("/srv/private");
});

test("of what ran in an outage, people hear only what the policy would have stopped", async () => {
  const [mail, hook] = [await addMail(t), await addHook(t)];
  const late = { ran_at: "2026-12-25T06:00:00Z", fail_mode: "open" };
  const records = [
    { ...late, record_id: "plain", envelope: envelope() },
    { ...late, record_id: "risky", envelope: risky() },
  ];
  await succeeded(gate.post("/v1/ungoverned", { records }));
  await expect
    .poll(() => mail.messages.map(({ subject }) => subject))
    .toEqual(["Reported to have run in an outage, though it would have been held"]);
  await expect
    .poll(() => hook.requests.map(({ text }) => JSON.parse(text)))
    .toMatchObject([{ type: "action.ungoverned", data: { record_id: "risky" } }]);
});
