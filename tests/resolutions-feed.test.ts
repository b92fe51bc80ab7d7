import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { holdRecord, inSeconds, openShortHold, said } from "./support/callers";
import { held } from "./support/engine";
import { ADMIN, decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});
afterEach(() => vi.useRealTimers());

const FEED = "/api/v1/holds/resolutions";
const ERASURES = "/api/v1/erasures";
const idsOf = (rows) => rows.map((row) => row.hold_id);
const overdue = (hold_id) => holdRecord({ hold_id, expires_ts: inSeconds(-60) });

/** Starts a wait, and returns once the portal has taken it up. */
async function startWaiting(query = {}) {
  const reply = gate.get(`${FEED}?${new URLSearchParams({ wait: 30, ...query })}`);
  await expect
    .poll(async () => (await t.admin.get(`/api/v1/gates/${gate.id}`)).body.last_polled_at)
    .not.toBeNull();
  return { reply };
}

test("it is a bare array of outcomes, oldest first, and leaves out what is pending", async () => {
  const [, denied, approved] = [
    await t.openHold(gate, holdRecord()),
    await t.openHold(gate, holdRecord()),
    await t.openHold(gate, holdRecord()),
  ];
  expect(await gate.feed()).toEqual([]);
  await decide(t.admin, approved, "approve", "Backed up");
  await decide(t.admin, denied, "deny", "Wrong bucket");
  await gate.holds(overdue("late"));
  const common = {
    resolved_ts: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/),
    envelope_hash: "ab".repeat(32),
    log_index: expect.any(Number),
  };
  const decided_by = { type: "human", id: ADMIN.email };
  expect(await gate.feed()).toEqual([
    { ...common, hold_id: approved.hold_id, decision: "approve", decided_by, reason: "Backed up" },
    { ...common, hold_id: denied.hold_id, decision: "deny", decided_by, reason: "Wrong bucket" },
    {
      ...common,
      hold_id: "late",
      decision: "expired",
      decided_by: null,
      reason: expect.any(String),
    },
  ]);
});

test("another gate's outcomes are never shown", async () => {
  const other = await t.addGate();
  await other.holds(overdue("theirs"));
  await gate.holds(overdue("ours"));
  expect(idsOf(await gate.feed())).toEqual(["ours"]);
  expect(idsOf(await gate.feed({ since: "2000-01-01T00:00:00Z" }))).toEqual(["ours"]);
  expect(await gate.feed({ hold_id: "theirs" })).toEqual([]);
});

test("hold_id filters, and may be repeated", async () => {
  await gate.holds(overdue("a"), overdue("b,c"), overdue("c"));
  expect(idsOf(await gate.feed({ hold_id: "b,c" }))).toEqual(["b,c"]);
  expect(
    idsOf(
      await gate.feed([
        ["hold_id", "c"],
        ["hold_id", "a"],
        ["hold_id", "unknown"],
      ]),
    ),
  ).toEqual(["a", "c"]);
});

describe("the cursor", () => {
  test("compared as a string, it yields each outcome once while decisions race", async () => {
    await gate.holds(...Array.from({ length: 30 }, () => holdRecord()));
    const { items } = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}`)).body;
    const deciding = Promise.all(items.map((hold) => decide(t.admin, hold, "approve")));
    const seen = [];
    let since = "";
    await expect
      .poll(
        async () => {
          for (const row of await gate.feed({ since })) {
            seen.push(row);
            if (row.resolved_ts > since) since = row.resolved_ts;
          }
          return seen.length;
        },
        { interval: 1 },
      )
      .toBe(30);
    await deciding;
    expect(idsOf(seen).sort()).toEqual(idsOf(items).sort());
    const times = seen.map((row) => row.resolved_ts);
    expect(times).toEqual([...new Set(times)].sort());
  });

  test("an expiry is stamped when it is recorded, so it never lands behind a cursor", async () => {
    await decide(t.admin, await t.openHold(gate, holdRecord()), "deny");
    const [{ resolved_ts: since }] = await gate.feed();
    await gate.holds(overdue("late"));
    expect(idsOf(await gate.feed({ since }))).toEqual(["late"]);
  });

  test("since is exclusive to the microsecond, in every form of RFC 3339", async () => {
    await gate.holds(overdue("a"), overdue("b"), overdue("c"));
    const time = (await gate.feed())[1].resolved_ts;
    const shifted = (hours) =>
      new Date(Date.parse(time) + hours * 3_600_000).toISOString().slice(0, 19) +
      time.slice(19, -1);
    for (const since of [
      time,
      time.toLowerCase(),
      time.replace("Z", "999Z"),
      `${shifted(0)}%2B00:00`,
      `${shifted(5.5)}+05:30`,
      `${shifted(-8)}-08:00`,
    ]) {
      expect(idsOf((await gate.get(`${FEED}?since=${since}`)).body), since).toEqual(["c"]);
    }
  });

  test.each([
    "since=yesterday",
    "since=2026-12-25T06:00:00",
    "since=%00",
    "wait=soon",
    "wait=-1",
    "hold_id=%00",
  ])("%s is 422", async (query) => {
    expect(said(await gate.get(`${FEED}?${query}`))).toMatch(
      `422 invalid_request: ${query.split("=")[0]}`,
    );
  });
});

describe.each([
  ["a pause", () => t.admin.post("/api/v1/pause", { gate: gate.id, reason: "A drill" }), "paused"],
  ["a withdrawal", ({ hold_id }) => gate.withdraw({ hold_id }), "withdrew"],
  [
    "an erasure",
    (hold) => t.admin.post(ERASURES, { entry: hold.opened_index, reason: "Leak" }),
    "erased",
  ],
])("an approval made void by %s", (_cause, makeVoid, why) => {
  test("reads expired, to a cursor before it and to one that has passed it", async () => {
    const hold = await held(t, gate);
    await decide(t.admin, hold, "approve");
    await gate.holds(overdue("later"));
    const [approval, later] = await gate.feed();
    expect(approval.decision).toBe("approve");

    const { reply } = await startWaiting({ since: later.resolved_ts, hold_id: hold.hold_id });
    expect((await makeVoid(hold)).status).toBeLessThan(300);
    const voiding = (await t.entries()).findLast(({ type }) => type === "hold.voided");
    const row = {
      ...approval,
      decision: "expired",
      decided_by: null,
      reason: expect.stringMatching(`made void.*${why}`),
      resolved_ts: voiding.time,
      log_index: voiding.index,
    };
    expect((await reply).body).toEqual([row]);
    expect(await gate.feed()).toEqual([later, row]);
    expect(await gate.feed({ since: "2000-01-01T00:00:00Z" })).toEqual([later, row]);
    expect(await gate.feed({ since: voiding.time })).toEqual([]);
  });
});

test("with a cursor come the next 1,000 rows; without, the newest 1,000 or the last 20 minutes, whichever is more", async () => {
  const ids = Array.from({ length: 1003 }, (_, n) => `h-${n}`);
  for (const part of [ids.slice(0, 1000), ids.slice(1000)]) await gate.holds(...part.map(overdue));
  const first = await gate.feed({ since: "2000-01-01T00:00:00Z" });
  expect(idsOf(first)).toEqual(ids.slice(0, 1000));
  const rest = await gate.feed({ since: first.at(-1).resolved_ts });
  expect(idsOf(rest)).toEqual(ids.slice(1000));

  vi.setSystemTime(Date.parse(first[0].resolved_ts) + 20 * 60_000 - 1);
  expect(idsOf(await gate.feed())).toEqual(ids);
  vi.setSystemTime(Date.parse(rest.at(-1).resolved_ts) + 20 * 60_000 + 1);
  expect(idsOf(await gate.feed())).toEqual(ids.slice(3));
});

test("an agent that loses its connection still gets the answer that was given meanwhile", async () => {
  const hold = await t.openHold(gate, holdRecord());
  const connection = new AbortController();
  const lost = gate
    .get(`${FEED}?wait=30`, { signal: connection.signal })
    .catch((error) => error.name);
  await expect
    .poll(async () => (await t.admin.get(`/api/v1/inbox/${hold.id}`)).body.gate_last_polled_at)
    .not.toBeNull();
  connection.abort();
  expect(await lost).toBe("AbortError");
  await decide(t.admin, hold, "approve");
  vi.setSystemTime(Date.now() + 30_000);
  // Twice, because a reply can be lost too.
  for (const rows of [await gate.feed(), await gate.feed()]) {
    expect(rows).toMatchObject([{ hold_id: hold.hold_id, decision: "approve" }]);
  }
});

describe("wait", () => {
  test("ends with an empty array when nothing happens", async () => {
    expect(await gate.feed({ wait: 0.05 })).toEqual([]);
  });

  test("goes on past the outcome of another hold", async () => {
    const hold = await t.openHold(gate, holdRecord());
    const { reply } = await startWaiting({ hold_id: hold.hold_id });
    await gate.holds(overdue("other"));
    await decide(t.admin, hold, "deny");
    expect((await reply).body).toMatchObject([{ hold_id: hold.hold_id, decision: "deny" }]);
  });

  test("hears of an expiry that nobody asked about", async () => {
    const { hold_id } = await openShortHold(t, gate);
    expect(await gate.feed({ hold_id, wait: 30 })).toMatchObject([{ decision: "expired" }]);
  });

  test("holds no database connection, so more gates can wait than there are connections", async () => {
    const hold = await t.openHold(gate, holdRecord());
    const waiting = Array.from({ length: 40 }, () => gate.feed({ wait: 30 }));
    const { reply } = await startWaiting();
    await decide(t.admin, hold, "approve");
    expect([(await reply).body, ...(await Promise.all(waiting))].map(idsOf)).toEqual(
      Array(41).fill([hold.hold_id]),
    );
  });

  test.each([
    ["revoke", "gate_revoked"],
    ["rotate", "rotated_token"],
  ])("tells a token nothing more once an admin chose to %s it", async (deed, code) => {
    const hold = await t.openHold(gate, holdRecord());
    const { reply } = await startWaiting();
    await t.admin.post(`/api/v1/gates/${gate.id}/${deed}`);
    await decide(t.admin, hold, "approve");
    expect(said(await reply)).toMatch(`401 ${code}`);
  });
});
