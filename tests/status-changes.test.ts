import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { subjects } from "@/lib/core/protocol/subjects";
import { Caller, evidenceOf, evidenceRecord, holdRecord, succeeded } from "./support/callers";
import { ask, held } from "./support/engine";
import { connectAgent, envelope } from "./support/envelopes";
import { fateOf, granted, toolCalls } from "./support/grants";
import { newPostgresDatabase, postgresUrl, scratchFolder } from "./support/installation";
import { decide, startPortal } from "./support/portal";

const statusOf = (person, query = {}) =>
  succeeded(person.get(`/api/v1/status?${new URLSearchParams(query)}`));
const markOf = async (person) => (await statusOf(person)).changes.mark;

/** What each of these people is told of `work`. */
async function toldOf(people, work) {
  const since = await markOf(people[0]);
  await work();
  const replies = await Promise.all(people.map((person) => statusOf(person, { since })));
  return replies.map(({ changes }) => changes.subjects.join(" "));
}

/** Resolves once the request is waiting at the server. */
async function waitOn({ portal }, person, query) {
  const before = portal.wakeups.waiting;
  const reply = statusOf(person, { wait: 30, ...query });
  await vi.waitFor(() => expect(portal.wakeups.waiting).toBe(before + 1), { timeout: 20_000 });
  return { reply };
}

describe("the status", () => {
  let t, gate;

  beforeAll(async () => {
    t = await startPortal();
    gate = await t.addGate();
    // The first decision also logs the default policy.
    await ask(gate, envelope());
  });
  afterAll(() => t.close());

  test("ends a wait for a routine decision only if asked to, and always for a hold", async () => {
    const { version, changes } = await statusOf(t.admin);
    const since = changes.mark;
    const inbox = await waitOn(t, t.admin, { since });
    const list = await waitOn(t, t.admin, { since, routine: true });
    const program = await waitOn(t, t.admin, { after: version });
    await ask(gate, envelope({ session: '"hold_id":"x","grant":{' }));
    await gate.evidence(evidenceRecord());
    expect((await list.reply).changes.subjects).toEqual(["log"]);
    expect((await program.reply).version).not.toBe(version);
    await held(t, gate);
    expect(await inbox.reply).toMatchObject({
      pending: 1,
      changes: { subjects: ["log", "holds"] },
    });
  });

  test("counts a decision that touches a hold or a grant as more than routine", async () => {
    const record = holdRecord();
    await t.openHold(gate, record);
    const unnamed = evidenceRecord({ decision_id: record.decision_id });
    const named = evidenceOf(record, {}, { decision_id: "later" });
    const agent = await connectAgent(gate, await t.addMember("developer"));
    const call = toolCalls()();
    await granted(t, agent, call);
    const useGrant = async () => expect(await fateOf(agent, call)).toBe("granted");
    for (const work of [() => gate.evidence(unnamed), () => gate.evidence(named), useGrant]) {
      expect(await toldOf([t.admin], work)).toEqual(["log holds"]);
    }
  });

  test("tells a developer of their own holds, agents and account, and of nobody else's", async () => {
    const [owner, other] = [await t.addMember("developer"), await t.addMember("developer")];
    const told = (work) => toldOf([t.admin, owner, other], work);
    let agent, hold;
    const connect = async () => {
      agent = await connectAgent(gate, owner);
    };
    const open = async () => {
      hold = await held(t, agent);
    };
    const report = () => agent.post("/v1/results", { hold_id: hold.hold_id, status: "succeeded" });
    expect(await told(connect)).toEqual(["log agents", "log agents", "log"]);
    for (const work of [open, () => decide(t.admin, hold, "deny"), report]) {
      expect(await told(work)).toEqual(["log holds", "log holds", "log"]);
    }
    expect(await told(() => t.addMember("auditor"))).toEqual(["log people", "log", "log"]);
    expect(await told(() => t.addGate())).toEqual(Array(3).fill("log settings"));
    expect(await told(() => {})).toEqual(["", "", ""]);

    const since = await markOf(other);
    const waiting = other.get(`/api/v1/status?wait=30&since=${since}`);
    await succeeded(t.admin.post(`/api/v1/members/${other.id}/remove`));
    expect((await waiting).status).toBe(401);
  });

  test("names every subject for a mark that it cannot place, or after too much news", async () => {
    for (const since of ["2001-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z", "?"]) {
      expect((await statusOf(t.admin, { since, wait: 30 })).changes.subjects).toEqual(subjects);
    }
    const records = Array.from({ length: 501 }, () => evidenceOf(holdRecord()));
    expect(await toldOf([t.admin], () => succeeded(gate.evidence(...records)))).toEqual([
      subjects.join(" "),
    ]);
  });
});

test.skipIf(!postgresUrl)("a mark from one server waits on another for a change", async () => {
  const shared = {
    DATABASE_URL: await newPostgresDatabase(),
    HOLDPOINT_LOG_KEY: "12".repeat(32),
    HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
  };
  const start = () =>
    startPortal({ variables: { ...shared, HOLDPOINT_DATA_DIR: scratchFolder() } });
  const [a, b] = [await start(), await start()];
  onTestFinished(() => Promise.all([a.close(), b.close()]));
  const gate = await a.addGate();
  await ask(gate, envelope());
  const there = new Caller(b.url, a.admin.headers);
  const { reply } = await waitOn(b, there, { since: await markOf(a.admin) });
  await ask(gate, envelope());
  await held(a, gate);
  expect(await reply).toMatchObject({ pending: 1, changes: { subjects: ["log", "holds"] } });
});
