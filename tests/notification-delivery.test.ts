import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { evidenceRecord, holdRecord, openShortHold, withCommand } from "./support/callers";
import { newPostgresDatabase, postgresUrl, scratchFolder } from "./support/installation";
import { addHook, addMail, NOTIFYING, settled, SHORT_TIMES } from "./support/notified";
import { ADMIN, decide, startPortal } from "./support/portal";
import { ALLOW_PRIVATE } from "./support/receiver";

let t, gate;
beforeAll(async () => {
  t = await startPortal(NOTIFYING);
  gate = await t.addGate();
});
afterAll(() => t.close());

const records = (count) => Array.from({ length: count }, () => holdRecord());
const holdIdsOf = (requests) =>
  requests.flatMap(({ json }) => json.data.holds.map(({ hold_id }) => hold_id)).sort();
const failsAtFirst = (reply) => (_, count) => (count === 1 ? reply : {});

test("a webhook hears of holds from its creation on, and of each outcome", async () => {
  await gate.holds(holdRecord());
  const hook = await addHook(t);
  const [approved, withdrawn] = [
    await t.openHold(gate, holdRecord()),
    await t.openHold(gate, holdRecord()),
  ];
  await decide(t.admin, approved, "approve");
  await gate.withdraw({ hold_id: withdrawn.hold_id });
  const expired = await openShortHold(t, gate);
  await expect.poll(() => hook.about(expired.hold_id)).toHaveLength(2);
  await settled(t);
  const events = hook.requests.map(({ text, headers }) =>
    new Webhook(hook.secret).verify(text, headers),
  );
  const holdsOf = (wanted) =>
    events.filter(({ type }) => type === wanted).flatMap(({ data }) => data.holds);
  expect(
    holdsOf("hold.opened")
      .map(({ id }) => id)
      .sort(),
  ).toEqual([approved.id, withdrawn.id, expired.id].sort());
  expect(holdsOf("hold.opened")).toContainEqual(
    expect.objectContaining({
      hold_id: approved.hold_id,
      gate: gate.id,
      expires_at: approved.expires_at,
      url: `${t.portal.url}/app/holds?hold=${approved.id}`,
    }),
  );
  expect(
    Object.fromEntries(holdsOf("hold.closed").map(({ id, outcome }) => [id, outcome])),
  ).toEqual({
    [approved.id]: { status: "approved", decided_by: ADMIN.email },
    [withdrawn.id]: { status: "withdrawn", decided_by: null },
    [expired.id]: { status: "expired", decided_by: null },
  });
});

test("a retry keeps its id and its body, though the hold was decided meanwhile", async () => {
  const hook = await addHook(t, { include_command: true }, async (_, count) =>
    count === 1 ? decide(t.admin, await opening, "deny").then(() => ({ status: 500 })) : {},
  );
  const opening = t.openHold(gate, holdRecord(withCommand("rm -rf /srv")));
  await expect.poll(() => hook.about("hold.opened")).toHaveLength(2);
  const [first, second] = hook.about("hold.opened");
  expect([second.text, second.headers["webhook-id"]]).toEqual([
    first.text,
    first.headers["webhook-id"],
  ]);
  expect(new Webhook(hook.secret).verify(second.text, second.headers).type).toBe("hold.opened");
  await settled(t);
  expect((await hook.history()).at(-1)).toMatchObject({
    id: first.headers["webhook-id"],
    status: "sent",
    attempts: 2,
    error: null,
  });
});

test("Retry-After holds back later messages too", async () => {
  const slack = await addHook(
    t,
    { type: "slack" },
    failsAtFirst({ status: 429, headers: { "Retry-After": "1" } }),
  );
  await gate.holds(holdRecord());
  await expect.poll(() => slack.requests).toHaveLength(1);
  await gate.holds(holdRecord());
  await expect.poll(() => slack.requests).toHaveLength(3);
  expect(slack.requests[1].at - slack.requests[0].at).toBeGreaterThanOrEqual(1000);
});

test("a refusal that is final is not tried again, and an old message is given up", async () => {
  const [gone, slack, down] = [
    await addHook(t, {}, () => ({ status: 410 })),
    await addHook(t, { type: "slack" }, () => ({ status: 404, body: "no_service" })),
    await addHook(t, {}, () => ({ status: 503 })),
  ];
  await gate.holds(holdRecord());
  await expect.poll(down.history).toMatchObject([
    {
      status: "waiting",
      error: "The endpoint answered 503 Service Unavailable.",
      next_attempt_at: expect.any(String),
    },
  ]);
  await t.portal.db.delivery.updateMany({ where: { channelId: down.id }, data: { createdAt: 0n } });
  await settled(t);
  for (const channel of [gone, slack]) {
    expect(await channel.history()).toMatchObject([{ status: "failed", attempts: 1 }]);
  }
  expect(await down.history()).toMatchObject([{ status: "failed", next_attempt_at: null }]);
});

test.each(["change", "test"])(
  "a webhook that answers 410 is disabled, and its holds go to the catch-all, until an admin's %s",
  async (mend) => {
    const [gone, catchAll] = [
      await addHook(t, { catch_all: false }, failsAtFirst({ status: 410 })),
      await addHook(t),
    ];
    const own = await t.addGate();
    expect(
      (
        await t.admin.post("/api/v1/approval-rules", {
          name: "Routed",
          match: { gate: [own.id] },
          approvals: 1,
          channels: [gone.id],
        })
      ).status,
    ).toBe(201);
    const [first, meanwhile, after] = records(3);
    const tell = (record) => own.holds(record).then(() => settled(t));
    await tell(first);
    await tell(meanwhile);
    expect(await gone.history()).toMatchObject([
      { status: "failed", error: expect.stringMatching(/410 Gone.*disabled/) },
    ]);
    await gone[mend]();
    await tell(after);
    expect(holdIdsOf(gone.requests.filter(({ json }) => json.data.holds))).toEqual(
      [first.hold_id, after.hold_id].sort(),
    );
    expect(holdIdsOf(catchAll.requests)).toEqual([meanwhile.hold_id]);
  },
);

test("a channel or a recipient that hangs or refuses delays no other", async () => {
  const [stuck, unknown] = [await t.addMember("reviewer"), await t.addMember("reviewer")];
  const dead = await addHook(t, {}, () => null);
  const mail = await addMail(
    t,
    {},
    {
      onRcptTo: ({ address }, _, done) =>
        address === stuck.email ||
        done(address === unknown.email ? new Error("No such user") : null),
    },
  );
  const live = await addHook(t);
  for (const count of [1, 2]) {
    await gate.holds(holdRecord());
    await expect
      .poll(() => [live.requests.length, mail.to(ADMIN.email).length])
      .toEqual([count, count]);
  }
  expect(dead.requests).toHaveLength(1);
  expect((await dead.history()).map(({ status, error }) => [status, error])).toEqual([
    ["waiting", null],
    ["waiting", null],
  ]);
  expect(await mail.history()).toContainEqual(
    expect.objectContaining({
      recipient: unknown.email,
      status: "failed",
      error: "The mail server refused the recipient (550).",
    }),
  );
  await dead.remove();
  expect(await dead.history()).toMatchObject([{ status: "skipped" }, { status: "skipped" }]);
});

test("a burst is one message, and a webhook's still names every hold", async () => {
  const [hook, slack, mail] = [
    await addHook(t),
    await addHook(t, { type: "slack" }),
    await addMail(t),
  ];
  const burst = records(25);
  await gate.holds(...burst);
  await settled(t);
  expect([hook.requests.length, slack.requests.length, mail.to(ADMIN.email).length]).toEqual([
    1, 1, 1,
  ]);
  expect(holdIdsOf(hook.requests)).toEqual(burst.map(({ hold_id }) => hold_id).sort());
  expect(mail.to(ADMIN.email, "And 15 more")).toMatchObject([
    { subject: "25 holds need a decision" },
  ]);
});

test("a message waits for the rest of its burst, but no longer than the longest time", async () => {
  const notifyTimes = { ...SHORT_TIMES, gatherMs: 3_600_000, longestGatherMs: 0 };
  const patient = await startPortal({ ...NOTIFYING, notifyTimes });
  onTestFinished(patient.close);
  const own = await patient.addGate();
  const hook = await addHook(patient);
  await own.holds(holdRecord());
  await expect.poll(hook.history).toMatchObject([{ status: "waiting", attempts: 0 }]);
  await own.holds(holdRecord());
  await settled(patient);
  expect(hook.requests.map(({ json }) => json.data.holds.length)).toEqual([2]);
});

test("holds that come while a message is under way are folded into the next", async () => {
  let release;
  const released = new Promise((resolve) => {
    release = () => resolve({});
  });
  const hook = await addHook(t, {}, () => released);
  await gate.holds(holdRecord());
  await expect.poll(() => hook.requests).toHaveLength(1);
  for (const [before, record] of records(3).entries()) {
    await gate.holds(record);
    await expect.poll(hook.history).toMatchObject([{ hold_count: before + 1 }, { hold_count: 1 }]);
  }
  release();
  await settled(t);
  expect(hook.requests.map(({ json }) => json.data.holds.length)).toEqual([1, 3]);
});

test("more than a page of holds among other entries loses none, in messages of bounded size", async () => {
  const hook = await addHook(t);
  const flood = records(1050);
  await gate.holds(...flood.slice(0, 1000));
  await gate.evidence(...Array.from({ length: 200 }, () => evidenceRecord()));
  await gate.holds(...flood.slice(1000));
  await settled(t);
  expect(holdIdsOf(hook.requests)).toEqual(flood.map(({ hold_id }) => hold_id).sort());
  expect(Math.max(...hook.requests.map(({ bytes }) => bytes.length))).toBeLessThan(32_000);
});

test("what was logged or under way when the server stopped is sent after it starts", async () => {
  const first = await startPortal(NOTIFYING);
  const [own, hook] = [await first.addGate(), await addHook(first, {}, failsAtFirst(null))];
  const [underWay, logged] = records(2);
  await own.holds(underWay);
  await expect.poll(() => hook.requests).toHaveLength(1);
  await own.holds(logged);
  await first.close();
  onTestFinished((await startPortal({ ...NOTIFYING, variables: first.variables })).close);
  await expect
    .poll(() => [hook.about(underWay.hold_id).length, hook.about(logged.hold_id).length])
    .toEqual([2, 1]);
  expect(
    new Set(hook.about(underWay.hold_id).map(({ headers }) => headers["webhook-id"])).size,
  ).toBe(1);
});

test.skipIf(!postgresUrl)("two servers send each message once", async () => {
  const shared = {
    DATABASE_URL: await newPostgresDatabase(),
    HOLDPOINT_LOG_KEY: "12".repeat(32),
    HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
    ...ALLOW_PRIVATE,
  };
  const servers = await Promise.all(
    [0, 1].map(() =>
      startPortal({
        variables: { ...shared, HOLDPOINT_DATA_DIR: scratchFolder() },
        notifyTimes: SHORT_TIMES,
      }),
    ),
  );
  for (const server of servers) onTestFinished(server.close);
  const hook = await addHook(servers[0], { daily_checkpoint: true });
  const gates = await Promise.all(servers.map((server) => server.addGate()));
  const all = records(40);
  for (const [position, record] of all.entries()) await gates[position % 2].holds(record);
  await settled(servers[0]);
  expect(holdIdsOf(hook.about("hold.opened"))).toEqual(all.map(({ hold_id }) => hold_id).sort());
  expect(hook.about("log.checkpoint")).toHaveLength(1);
});
