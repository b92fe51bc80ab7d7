import { expect, onTestFinished, test } from "vitest";
import { holdRecord, said, TestGate } from "./support/callers";
import { answer } from "./support/engine";
import { envelope, risky } from "./support/envelopes";
import { newPostgresDatabase, postgresUrl, scratchFolder } from "./support/installation";
import { startPortal } from "./support/portal";

async function portalWith(options) {
  const t = await startPortal({ timedWork: false, ...options });
  onTestFinished(t.close);
  return t;
}

test("a gate with its most pending holds is asked to retry, by every way of opening one, until some have ended", async () => {
  const t = await portalWith({ settings: { HOLDPOINT_MAX_PENDING_HOLDS: "1000" } });
  const gate = await t.addGate();
  const other = await t.addGate();
  const records = Array.from({ length: 1001 }, () => holdRecord());
  expect(said(await gate.holds(...records.slice(0, 999)))).toBe("200");
  expect(said(await gate.holds(...records.slice(999)))).toMatch(
    /^429 rate_limited: A gate may have 1000 pending holds/,
  );
  expect(said(await gate.holds(records[999]))).toBe("200");

  const sent = risky({ meta: { nonce: "once" } });
  const refused = [
    await gate.holds(records[1000]),
    await gate.post("/v1/decide", sent),
    await gate.post("/api/v1/tasks", { task: "Run the database migration in production" }),
  ];
  expect(refused.map(({ status, headers }) => [status, headers.get("retry-after")])).toEqual(
    Array(3).fill([429, "1"]),
  );
  expect(refused[1].body.decision).toBe("deny");
  expect(await t.portal.db.hold.count()).toBe(1000);

  expect((await gate.holds(records[0])).body).toMatchObject({ duplicates: 1 });
  expect(await answer(gate, envelope())).toMatch(/^allow/);
  expect(said(await other.holds(holdRecord()))).toBe("200");
  await gate.withdraw({ hold_id: records[0].hold_id });
  await expect
    .poll(async () => (await gate.post("/v1/decide", sent)).body.decision)
    .toBe("require_approval");
});

test("a token that was rotated away is refused before it can use its gate's allowance", async () => {
  const t = await portalWith({ settings: { HOLDPOINT_GATE_RATE_LIMIT: "1" } });
  for (const send of [(gate) => gate.holds(), (gate) => gate.post("/v1/decide", envelope())]) {
    const gate = await t.addGate();
    expect((await send(gate)).status).toBe(200);
    await t.admin.post(`/api/v1/gates/${gate.id}/rotate`);
    const replies = await Promise.all(Array.from({ length: 10 }, () => send(gate)));
    expect(replies.map(({ status }) => status)).toEqual(Array(10).fill(401));
  }
});

test.skipIf(!postgresUrl)("another server hears of a rotation too", async () => {
  const shared = {
    DATABASE_URL: await newPostgresDatabase(),
    HOLDPOINT_LOG_KEY: "12".repeat(32),
    HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
    HOLDPOINT_GATE_RATE_LIMIT: "1",
  };
  const [a, b] = await Promise.all(
    [0, 1].map(() => portalWith({ variables: { ...shared, HOLDPOINT_DATA_DIR: scratchFolder() } })),
  );
  const gate = new TestGate(b.url, (await a.addGate()).secrets);
  // The first is that it has begun to listen.
  await expect.poll(() => b.portal.wakeups.revocations).toBe(1);
  expect(said(await gate.holds())).toBe("200");
  await a.admin.post(`/api/v1/gates/${gate.id}/rotate`);
  await expect.poll(() => b.portal.wakeups.revocations).toBe(2);
  expect(
    (await Promise.all(Array.from({ length: 10 }, () => gate.holds()))).map(({ status }) => status),
  ).toEqual(Array(10).fill(401));
});
