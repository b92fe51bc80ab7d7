import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { audit } from "./support/auditor";
import { Caller, evidenceRecord, holdRecord, TestGate } from "./support/callers";
import { ask, held, publish } from "./support/engine";
import { connectAgent, envelope } from "./support/envelopes";
import { fateOf, granted, toolCalls } from "./support/grants";
import { newPostgresDatabase, postgresUrl, scratchFolder } from "./support/installation";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";

describe.skipIf(!postgresUrl)("two servers on one Postgres", () => {
  let a, b;

  beforeAll(async () => {
    const shared = {
      DATABASE_URL: await newPostgresDatabase(),
      HOLDPOINT_LOG_KEY: "12".repeat(32),
      HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
    };
    [a, b] = await Promise.all(
      [0, 1].map(() =>
        startPortal({ variables: { ...shared, HOLDPOINT_DATA_DIR: scratchFolder() } }),
      ),
    );
  });
  afterAll(() => Promise.all([a.close(), b.close()]));

  test("that start at once on an empty database begin one log with one admin, whose session works on both", async () => {
    expect((await audit(new Caller(b.url, a.admin.headers))).map(({ type }) => type)).toEqual([
      "log.created",
      "member.joined",
    ]);
  });

  test("keep one log, with no gap and no fork, under fifty writers", async () => {
    const gate = await a.addGate();
    const gates = [gate, new TestGate(b.url, gate.secrets)];
    const records = Array.from({ length: 200 }, () => evidenceRecord());
    const writer = async (first) => {
      for (let at = first; at < records.length; at += 50) {
        expect((await gates[first % 2].push("/api/v1/evidence", [records[at]])).status).toBe(200);
      }
    };
    await Promise.all(Array.from({ length: 50 }, (_, first) => writer(first)));
    const entries = await audit(a.admin);
    expect(
      entries
        .filter(({ type }) => type === "decision.received")
        .map(({ data }) => data.decision_id)
        .sort(),
    ).toEqual(records.map((record) => record.decision_id).sort());
    for (const { admin } of [a, b]) {
      expect((await checkEvents(admin)).at(-1)).toMatchObject({
        status: "intact",
        size: entries.length,
      });
    }
  });

  test("register one gate for a request that both are sent ten times with one key", async () => {
    const register = ({ url, portal }) =>
      new Caller(url, { ...a.admin.headers, Origin: portal.url }).post(
        "/api/v1/gates",
        { name: "Once" },
        { headers: { "Idempotency-Key": "k".repeat(16) } },
      );
    const raced = await Promise.all(Array.from({ length: 20 }, (_, n) => register([a, b][n % 2])));
    const { body: secrets } = await register(b);
    expect(secrets.gate_token).toBeTypeOf("string");
    for (const { body } of raced) {
      if (body.code !== "in_progress") expect(body).toEqual(secrets);
    }
    expect(await a.portal.db.gate.count({ where: { name: "Once" } })).toBe(1);
  });

  test("keep budgets, nonces and approvals exact, and a pause on one holds on the other", async () => {
    const gate = await a.addGate();
    const onBoth = (count, sent) =>
      Promise.all(
        Array.from({ length: count }, (_, n) =>
          new TestGate([a, b][n % 2].url, gate.secrets).post("/v1/decide", sent),
        ),
      );
    const allowed = async (count, sent) =>
      (await onBoth(count, sent)).filter(({ body }) => body.decision === "allow").length;
    const hold = await held(a, gate);
    await decide(b.admin, hold, "approve");
    expect(
      await Promise.all([
        allowed(50, envelope({ verb: "delete" })),
        allowed(10, envelope({ meta: { nonce: "n" } })),
        allowed(10, hold.again),
      ]),
    ).toEqual([20, 1, 1]);
    await a.admin.post("/api/v1/pause", { gate: gate.id, reason: "A drill" });
    expect(await allowed(2, envelope())).toBe(0);
  });

  test("give a key one hold, and allow its call once", async () => {
    const { secrets } = await a.addGate();
    const call = { tool: "refund", input: { order: "A-17" }, session: "s", key: "k" };
    const send = async (_, n) =>
      (await new TestGate([a, b][n % 2].url, secrets).post("/v1/calls", call)).body;
    const race = () => Promise.all(Array.from({ length: 12 }, send));
    const [first, ...others] = await race();
    expect(others).toMatchObject(others.map(() => ({ hold_id: first.hold_id })));
    const [hold] = (await a.admin.get(`/api/v1/inbox?q=${first.hold_id}`)).body.items;
    await decide(b.admin, hold, "approve");
    const decisions = (await race()).map(({ decision }) => decision);
    expect(decisions.sort()).toEqual(["allow", ...Array(11).fill("deny")]);
  });

  test("keep a grant's uses exact, and its revocation on one holds on the other", async () => {
    const gate = await a.addGate();
    const gates = [gate, new TestGate(b.url, gate.secrets)];
    const call = toolCalls();
    const race = async (length) => {
      const asked = Array.from({ length }, (_, n) => fateOf(gates[n % 2], call()));
      return (await Promise.all(asked)).filter((fate) => fate === "granted").length;
    };
    await granted(a, gate, call(), { minutes: 5, uses: 7 });
    expect(await race(12)).toBe(7);
    const { id } = await granted(a, gate, call());
    expect(await race(2)).toBe(2);
    await b.admin.post(`/api/v1/grants/${id}/revoke`);
    expect(await race(2)).toBe(0);
  });

  test("agree on which of many sends was the first to its destination", async () => {
    const gate = await a.addGate();
    const when = "sends && size(new_destinations) == 0";
    await publish(a, { rules: [{ id: "once", effect: "deny", description: "Only once.", when }] });
    const mail = envelope({ verb: "emit", params: { to: "ana@x.test" } });
    const replies = await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        ask(new TestGate([a, b][n % 2].url, gate.secrets), mail),
      ),
    );
    expect(replies.filter(({ decision }) => decision === "allow")).toHaveLength(1);
  });

  test("refuse at once a credential that one has just served and the other has ended", async () => {
    const rotated = await a.addGate();
    const revoked = await a.addGate();
    const agent = new Caller(b.url, (await connectAgent(revoked, a.admin)).headers);
    const [first, second] = [rotated, revoked].map(({ secrets }) => new TestGate(b.url, secrets));
    const statuses = async () =>
      (
        await Promise.all([
          first.evidence(evidenceRecord()),
          first.post("/v1/decide", envelope()),
          second.holds(holdRecord()),
          agent.post("/v1/decide", envelope()),
        ])
      ).map(({ status }) => status);
    expect(await statuses()).toEqual([200, 200, 200, 200]);
    await a.admin.post(`/api/v1/gates/${rotated.id}/rotate`);
    await a.admin.post(`/api/v1/gates/${revoked.id}/revoke`);
    const size = (await a.entries()).length;
    expect([await statuses(), (await a.entries()).length]).toEqual([[401, 401, 401, 401], size]);
  });

  test("wake a waiter on one with a decision on the other", async () => {
    const gate = await a.addGate();
    const hold = await a.openHold(gate, holdRecord());
    // Waiters also look again by themselves, so the real wake-up is watched to tell the two apart.
    const wake = vi.spyOn(b.portal.wakeups, "wake");
    const waiting = new TestGate(b.url, gate.secrets).feed({ wait: 30 });
    await expect
      .poll(async () => (await a.admin.get(`/api/v1/gates/${gate.id}`)).body.last_polled_at)
      .not.toBeNull();
    await decide(a.admin, hold, "approve");
    expect(await waiting).toMatchObject([{ hold_id: hold.hold_id, decision: "approve" }]);
    await expect.poll(() => wake.mock.calls.flat()).toContain(`feed:${gate.id}`);
  });

  test("log one outcome when a hold is approved on one as it is denied on the other", async () => {
    const gate = await a.addGate();
    const hold = await a.openHold(gate, holdRecord());
    const replies = await Promise.all([
      decide(a.admin, hold, "approve"),
      decide(b.admin, hold, "deny"),
    ]);
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(
      (await a.entries()).filter(
        ({ type, data }) => type === "hold.decided" && data.hold === hold.id,
      ),
    ).toHaveLength(1);
  });
});
