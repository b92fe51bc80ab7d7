import {
  afterAll,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from "vitest";
import { createHash } from "node:crypto";
import {
  detailOf,
  entriesOf,
  evidenceOf,
  holdRecord,
  inSeconds,
  openShortHold,
  said,
  TestGate,
  typesOf,
  withCommand,
} from "./support/callers";
import { ADMIN, decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const inbox = async (status) =>
  (await t.admin.get(`/api/v1/inbox?gate=${gate.id}&status=${status}`)).body.items;

test("a hold's digest is the hash of the entry that opened it", async () => {
  const hold = await t.openHold(gate, holdRecord());
  const { line } = await t.portal.db.logEntry.findFirst({ where: { hold: hold.id } });
  expect(hold.digest).toBe(createHash("sha256").update(`\0${line}`).digest("hex"));
});

test("when one reviewer approves as another denies, one wins and the other is told who decided what", async () => {
  const people = [await t.addMember("reviewer"), await t.addMember("reviewer")];
  for (let round = 0; round < 5; round += 1) {
    const hold = await t.openHold(gate, holdRecord());
    const replies = await Promise.all([
      decide(people[0], hold, "approve"),
      decide(people[1], hold, "deny"),
    ]);
    expect(replies.map((reply) => reply.status).sort()).toEqual([200, 409]);
    const winner = replies.findIndex((reply) => reply.status === 200);
    expect(said(replies[1 - winner])).toMatch(
      `hold_closed: ${people[winner].email} already ${["approved", "denied"][winner]}`,
    );
    expect((await detailOf(t, hold)).history.map((entry) => entry.type)).toEqual([
      "hold.opened",
      "hold.decided",
    ]);
    expect(await gate.feed({ hold_id: hold.hold_id })).toMatchObject([
      { decision: ["approve", "deny"][winner], decided_by: { id: people[winner].email } },
    ]);
  }
});

test("three identical actions need three approvals", async () => {
  const holds = [];
  for (let n = 0; n < 3; n += 1) {
    holds.push(await t.openHold(gate, holdRecord(withCommand("rm -rf a"))));
  }
  await decide(t.admin, holds[1], "approve");
  expect(await gate.feed()).toMatchObject([{ hold_id: holds[1].hold_id }]);
  expect(await inbox("pending")).toHaveLength(2);
});

describe("a decision", () => {
  test("needs a reason that says something, of at most 8,192 characters", async () => {
    const hold = await t.openHold(gate, holdRecord());
    for (const reason of ["", " \n\t", "\u200b\u00a0", null, "a\0", "x".repeat(8193)]) {
      expect(said(await decide(t.admin, hold, "approve", reason))).toMatch(
        /^422 invalid_request: reason/,
      );
    }
    expect(said(await decide(t.admin, hold, "approved"))).toMatch(/^422 invalid_request: decision/);
    expect(said(await decide(t.admin, { id: hold.id }, "approve"))).toBe(
      "422 invalid_request: digest is required.",
    );
    expect(said(await decide(t.admin, hold, "approve", "😀".repeat(8192)))).toBe("200");
  });

  test("on no hold is 404, and the gate's own id names none", async () => {
    const hold = await t.openHold(gate, holdRecord());
    expect(said(await decide(t.admin, { ...hold, id: hold.hold_id }, "approve"))).toMatch(
      /^404 not_found/,
    );
  });

  test("is not an auditor's to make, and an API token can only deny", async () => {
    const hold = await t.openHold(gate, holdRecord());
    const auditor = await t.addMember("auditor");
    const script = t.bearer(
      (await t.admin.post("/api/v1/me/tokens", { name: "script", scopes: ["read", "deny"] })).body
        .token,
    );
    for (const [who, decision] of [
      [auditor, "approve"],
      [auditor, "deny"],
      [script, "approve"],
    ]) {
      expect(said(await decide(who, hold, decision))).toMatch(/^403/);
    }
    expect(said(await decide(script, hold, "deny"))).toBe("200");
    expect((await entriesOf(t, gate)).slice(1)).toMatchObject([
      { data: { decision: "deny", authentication: "api_token", person: { email: ADMIN.email } } },
    ]);
  });
});

describe("deadlines", () => {
  test("a click just after the deadline is refused before any sweep has run, and the gate never sees approve", async () => {
    const hold = await openShortHold(t, gate);
    await expect.poll(hold.isOverdue).toBe(true);
    expect(await detailOf(t, hold)).toMatchObject({
      status: "expired",
      history: [{ type: "hold.opened" }],
    });
    expect(said(await decide(t.admin, hold, "approve"))).toMatch(
      /^409 hold_closed: This hold expired/,
    );
    expect(await gate.feed({ hold_id: hold.hold_id })).toMatchObject([{ decision: "expired" }]);
    expect(await typesOf(t, gate)).not.toContain("hold.decided");
  });

  test("a hold that is overdue by the server's clock is refused while the database's is behind", async () => {
    const hold = await t.openHold(gate, holdRecord({ expires_ts: inSeconds(60) }));
    vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(hold.expires_at) });
    onTestFinished(() => vi.useRealTimers());
    expect(said(await decide(t.admin, hold, "approve"))).toMatch(
      /^409 hold_closed: This hold expired/,
    );
    expect(await typesOf(t, gate)).toEqual(["hold.opened"]);
  });

  test.each([
    ["a withdrawal", ({ hold_id }) => gate.withdraw({ hold_id })],
    [
      "a gate's claim",
      (hold) =>
        gate.evidence(
          evidenceOf(holdRecord({ hold_id: hold.hold_id }), { resolution: "approved" }),
        ),
    ],
    ["a look at the inbox", () => inbox("pending")],
  ])("%s after the deadline finds the hold expired", async (_name, touch) => {
    const hold = await openShortHold(t, gate);
    await expect.poll(hold.isOverdue).toBe(true);
    await touch(hold);
    expect(await detailOf(t, hold)).toMatchObject({
      status: "expired",
      history: [{ type: "hold.opened" }, { type: "hold.expired" }],
    });
  });

  test("a click meant for an expired hold leaves the one that took its row untouched", async () => {
    const action = withCommand("rm -rf a");
    const first = await openShortHold(t, gate, action);
    const second = await t.openHold(gate, holdRecord(action));
    await expect.poll(async () => (await inbox("pending"))[0].id).toBe(second.id);
    expect(said(await decide(t.admin, first, "approve"))).toMatch(/^409 hold_closed/);
    expect(said(await decide(t.admin, { id: second.id, digest: first.digest }, "approve"))).toMatch(
      /^409 digest_mismatch/,
    );
    expect(await detailOf(t, second)).toMatchObject({
      status: "pending",
      history: [{ type: "hold.opened" }],
    });
  });

  test("a hold that arrives past its deadline expires at once, and one with no deadline stays open", async () => {
    await gate.holds(
      holdRecord({ hold_id: "late", expires_ts: inSeconds(-1) }),
      holdRecord({ hold_id: "open", created_ts: "2001-01-01T00:00:00Z", expires_ts: undefined }),
    );
    expect(await gate.feed()).toMatchObject([{ hold_id: "late", decision: "expired" }]);
    expect(await inbox("pending")).toMatchObject([{ hold_id: "open", expires_at: null }]);
  });
});

test("expired, withdrawn, denied and resolved at the gate stay distinct in every list, in the detail and in the log", async () => {
  const endings = {
    expired: "hold.expired",
    withdrawn: "hold.withdrawn",
    denied: "hold.decided",
    resolved_at_gate: "hold.resolved_at_gate",
  };
  const holds = {};
  for (const status of Object.keys(endings)) {
    holds[status] = await t.openHold(
      gate,
      holdRecord({ hold_id: status, expires_ts: inSeconds(status === "expired" ? -1 : 3600) }),
    );
  }
  await gate.withdraw({ hold_id: "withdrawn" });
  await decide(t.admin, holds.denied, "deny");
  await gate.evidence(
    ...Object.values(holds).map((hold) => evidenceOf(hold, { resolution: "rejected" })),
  );
  for (const [status, type] of Object.entries(endings)) {
    expect(await inbox(status)).toMatchObject([{ hold_id: status, status }]);
    expect(await detailOf(t, holds[status])).toMatchObject({
      status,
      history: [{ type: "hold.opened" }, { type }],
    });
    expect(
      (await t.admin.get(`/api/v1/decisions?q=${holds[status].decision_id}`)).body.items,
    ).toMatchObject([{ hold: { status } }]);
  }
  expect(await inbox("closed")).toHaveLength(4);
});

test("after a restart the same holds are pending, with the same deadlines, and can be decided", async () => {
  await gate.holds(
    holdRecord(withCommand("rm -rf a")),
    holdRecord({ expires_ts: null }),
    holdRecord({ expires_ts: "2999-01-01T00:00:00.123456+02:00" }),
  );
  const before = await inbox("pending");
  expect(before.map((hold) => hold.expires_at).slice(1)).toEqual([
    "2998-12-31T22:00:00.123456Z",
    null,
  ]);
  await t.close();
  t = await startPortal({ variables: t.variables, timedWork: false });
  expect(await inbox("pending")).toEqual(before);
  await decide(t.admin, before[0], "approve");
  expect(await new TestGate(t.url, gate.secrets).feed()).toMatchObject([
    { hold_id: before[0].hold_id, decision: "approve" },
  ]);
});
