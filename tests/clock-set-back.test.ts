import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { remindHolds } from "@/lib/portal/holds/remind-holds";
import { watchClock } from "@/lib/portal/server/watch-clock";
import { holdRecord, inSeconds, said, unique } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { answer, held, publish } from "./support/engine";
import { exportNow } from "./support/exports";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";

const HOUR = 3600;
const EXPIRED = "deny hold_validation reeflex_hold_expired";

let t, gate;
beforeEach(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
});
afterEach(() => t.close());

async function pinLogAnHourAhead() {
  shiftClocks(HOUR);
  await t.addGate();
  shiftClocks(0);
}

const approve = async (hold) => said(await decide(t.admin, hold, "approve"));
const clockGap = async () => (await t.admin.get("/api/v1/status")).body.clock_gap;
const entriesOf = async (type) => (await t.entries()).filter((entry) => entry.type === type);

test("while the log's time is pinned, a hold lasts as long as it should, and auditors are told", async () => {
  await publish(t, { hold_seconds: 61 });
  await pinLogAnHourAhead();
  const pushed = await t.openHold(gate, holdRecord({ expires_ts: inSeconds(300) }));
  const prompt = await held(t, gate);
  const spentLate = await held(t, gate);
  const decidedLate = await held(t, gate);
  shiftClocks(30);
  for (const hold of [pushed, prompt, spentLate]) expect(await approve(hold)).toBe("200");
  expect(await answer(gate, prompt.again)).toBe("allow approved_resubmission");

  shiftClocks(600);
  expect(await answer(gate, spentLate.again)).toBe(EXPIRED);
  expect(await approve(decidedLate)).toMatch(/^409 hold_closed/);

  const times = (await t.entries()).map(({ time }) => time);
  expect(times).toEqual([...new Set(times)].sort());
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
  const { findings, report } = await exportNow(t);
  const aboutTime = findings.filter(({ code }) => /clock|late|never_shown|seconds/.test(code));
  expect([...new Set(aboutTime.map(({ code }) => code))]).toEqual(["log_ahead_of_clock"]);
  expect(aboutTime[0].detail).toMatch(/but the clock read .*, 35\d\d s earlier/);
  expect(report.holds.time_to_decide.median_seconds).toBeGreaterThanOrEqual(29);
  expect(report.holds.time_to_decide.median_seconds).toBeLessThan(61);
});

test("a hold that was opened while the clock was ahead does not gain that hour", async () => {
  await publish(t, { hold_seconds: 61 });
  const unharmed = await t.openHold(gate, holdRecord({ expires_ts: inSeconds(2 * HOUR) }));
  shiftClocks(HOUR);
  const pending = await held(t, gate);
  const approved = await held(t, gate);
  expect(await approve(approved)).toBe("200");
  shiftClocks(600);
  expect(await answer(gate, approved.again)).toBe(EXPIRED);
  expect(await approve(pending)).toMatch(/^409 hold_closed/);
  expect(await approve(unharmed)).toBe("200");
  expect(await entriesOf("log.clock_set_back")).toHaveLength(1);
  expect(await entriesOf("hold.withdrawn")).toMatchObject([
    { data: { hold: pending.id, cause: "clock" } },
  ]);
  expect(await entriesOf("hold.voided")).toMatchObject([
    { data: { hold: approved.id, cause: "clock" } },
  ]);
});

test("an approval that had lapsed does not come back with the clock", async () => {
  await publish(t, { hold_seconds: 61 });
  const hold = await held(t, gate);
  expect(await approve(hold)).toBe("200");
  await pinLogAnHourAhead();
  expect(await answer(gate, hold.again)).toBe(EXPIRED);
});

test("nor does a one-time token or an invitation, and one that was made ahead is withdrawn", async () => {
  const mint = async () =>
    (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  const invite = (name) =>
    t.admin.post("/api/v1/invitations", { email: `${name}@example.test`, role: "reviewer" });
  const connect = async ({ token }) => (await t.bearer(token).post("/api/v1/agent/connect")).status;
  const lapsed = await mint();
  await invite("before");
  shiftClocks(HOUR);
  const ahead = await mint();
  await invite("ahead");
  shiftClocks(0);
  const fresh = await mint();
  expect([await connect(lapsed), await connect(ahead), await connect(fresh)]).toEqual([
    401, 401, 200,
  ]);
  expect(await entriesOf("invitation.withdrawn")).toMatchObject([
    { data: { email: "ahead@example.test" } },
  ]);
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("reminders go by the clock", async () => {
  const rule = { name: unique("rule"), reminders: [{ after_seconds: 60 }] };
  expect((await t.admin.post("/api/v1/approval-rules", rule)).status).toBe(201);
  await pinLogAnHourAhead();
  await t.openHold(gate, holdRecord({ expires_ts: inSeconds(900) }));
  await remindHolds(t.portal);
  expect(await entriesOf("hold.reminded")).toHaveLength(0);
  shiftClocks(61);
  await remindHolds(t.portal);
  expect(await entriesOf("hold.reminded")).toHaveLength(1);
});

test("the status and the server's log report the gap, with no write to prompt them, until it closes", async () => {
  const logger = { warn: vi.fn(), info: vi.fn() };
  const look = watchClock({ log: t.portal.log, logger });
  await look();
  expect(await clockGap()).toBeNull();

  await pinLogAnHourAhead();
  await look();
  await look();
  expect(logger.warn.mock.calls).toEqual([
    [expect.stringMatching(/^The log's time is 35\d\d seconds ahead/)],
  ]);
  const [step] = await entriesOf("log.clock_set_back");
  expect(step.data.to).toBe(step.clock);
  expect(await clockGap()).toEqual({ seconds: expect.closeTo(HOUR, -2), until: step.time });

  shiftClocks(HOUR + 1);
  await look();
  expect(logger.info).toHaveBeenCalledOnce();
  expect(await clockGap()).toBeNull();
  await t.addGate();
  expect((await t.entries()).at(-1)).not.toHaveProperty("clock");
});
