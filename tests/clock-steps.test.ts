import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { SECOND } from "@/lib/core/base/time";
import { databaseNow, now } from "@/lib/portal/db/clock";
import { evidenceRecord, holdRecord, inSeconds, said } from "./support/callers";
import { mark } from "./support/log";
import { decide, startPortal } from "./support/portal";

vi.mock("@/lib/portal/db/clock", { spy: true });

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
});
afterEach(() => {
  vi.useRealTimers();
  vi.mocked(databaseNow).mockReset();
});
afterAll(() => t.close());

const seconds = () => Math.floor(Date.now() / 1000);
const push = async (timestamp) =>
  said(await gate.push("/api/v1/evidence", [evidenceRecord()], { timestamp }));

test("a gate with the right time gets 503, not 401, while the server's clock is behind the database's", async () => {
  const rightTime = seconds();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 3600_000 });
  expect(await push(rightTime)).toMatch(
    /^503 clock_skew: This server's clock is 36\d\d seconds behind its database's/,
  );
  expect(await push(rightTime - 7200)).toMatch(/^401 stale_timestamp/);
  vi.useRealTimers();
  expect(await push(seconds())).toBe("200");
});

test("so it does while the server's clock is ahead", async () => {
  const rightTime = seconds();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3600_000 });
  expect(await push(rightTime)).toMatch(
    /^503 clock_skew: This server's clock is 3[56]\d\d seconds ahead of its database's/,
  );
  expect(await push(rightTime - 3600)).toMatch(/^401 stale_timestamp/);
});

test("a gate that is an hour fast is told so, though the database and the log are a little ahead of the server", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 60_000 });
  expect(await push(seconds())).toBe("200");
  expect(await push(seconds() + 3600)).toMatch(/^401 stale_timestamp/);
});

test("an approval that has lapsed by the database's clock is not read as approved by a server that is behind", async () => {
  const hold = await t.openHold(gate, holdRecord({ expires_ts: inSeconds(600) }));
  expect(said(await decide(t.admin, hold, "approve"))).toBe("200");
  const read = async () => [
    (await gate.get(`/v1/holds/${hold.hold_id}`)).body.status,
    (await gate.get("/v1/holds?status=approved")).body.count,
  ];
  expect(await read()).toEqual(["approved", 1]);
  // The database's clock cannot be set from here.
  vi.mocked(databaseNow).mockResolvedValue(now() + 3600n * SECOND);
  expect(await read()).toEqual(["expired", 0]);
});

test("a gate gets 503 too when both clocks have stepped back, which only the log shows", async () => {
  expect(await push(seconds() + 3600)).toMatch(/^401 stale_timestamp/);
  await t.portal.log.commit(async (commit) => {
    commit.tip.lastTime = commit.time + 3600n * SECOND;
    mark(commit);
  });
  expect(await push(seconds() + 3600)).toMatch(/^503 clock_skew: .* behind the log's last entry/);
});
