import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { Holdpoint } from "@/lib/agent/sdk";
import { HEARTBEAT_MS } from "@/lib/agent/sdk/heartbeats";
import { projectRoot } from "@/lib/portal/config/project-root";
import { SILENT_CHECKS, WAITER_CHECK_MS, watchWaiters } from "@/lib/portal/holds/waiters";
import { detailOf, holdRecord, TestGate, typesOf, unique } from "./support/callers";
import { answer, held } from "./support/engine";
import { connectAgent, risky } from "./support/envelopes";
import { exportNow } from "./support/exports";
import { newPostgresDatabase, postgresUrl, scratchFolder } from "./support/installation";
import { Laptop } from "./support/laptop";
import { checkEvents } from "./support/log";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";

// The tests run the portal's checks themselves, so that none has to wait a minute.
let t, gate, check;
const laptop = new Laptop();
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
afterAll(() => Promise.all([t.close(), laptop.close()]));
beforeEach(async () => {
  gate = await t.addGate();
  check = watchWaiters(t.portal);
});
afterEach(() => vi.useRealTimers());

const SILENT = /went silent for a minute/;
const awaited = () => risky({ meta: { heartbeat: true } });
const bash = (command) => ({ tool: "Bash", input: { command } });
const statusOf = async (hold) => (await detailOf(t, hold)).status;

async function runChecks(count, checks = [check]) {
  for (let done = 0; done < count; done++) await Promise.all(checks.map((one) => one()));
}

function clientOf(options) {
  const agent = { namespace: "ops", session: unique("s") };
  return new Holdpoint({ url: t.url, token: gate.secrets.gate_token, agent, ...options });
}

function startWaiters(settings = {}) {
  const env = {
    HOLDPOINT_URL: t.url,
    HOLDPOINT_TOKEN: gate.secrets.gate_token,
    HOLDPOINT_EVIDENCE_SIGNING_KEY: gate.secrets.evidence_signing_key,
    ...settings,
  };
  const input = laptop.event("claude-code", "Bash", { command: "rm -rf data" });
  const program = join(projectRoot(), "bin/holdpoint.mjs");
  return [
    laptop.holdpoint(["hook", "claude-code"], { env, input }),
    laptop.holdpoint(["exec", "--hold", "A release", "--", "true"], { env }),
    laptop.run(process.execPath, [program, "send-hold", "--sample"], { env }),
  ];
}

test("the limit of silence outlasts three lost heartbeats, and ends a hold within 90 seconds", () => {
  expect(SILENT_CHECKS * WAITER_CHECK_MS).toBeGreaterThanOrEqual(4 * HEARTBEAT_MS);
  expect((SILENT_CHECKS + 1) * WAITER_CHECK_MS).toBeLessThan(90_000);
});

test("the hold of a hook, exec or send-hold that is killed ends, and says why", async () => {
  const waiters = startWaiters();
  const holds = await pendingHolds(t, gate, 3);
  for (const { child } of waiters) child.kill("SIGKILL");
  await Promise.all(waiters);

  await runChecks(SILENT_CHECKS);
  expect(await Promise.all(holds.map(statusOf))).toEqual(["pending", "pending", "pending"]);
  await runChecks(1);
  for (const hold of holds) {
    const detail = await detailOf(t, hold);
    expect(detail).toMatchObject({ status: "withdrawn", reason: expect.stringMatching(SILENT) });
    expect(detail.history.at(-1).sentence).toMatch(SILENT);
  }
  expect((await gate.feed()).map((row) => row.decision)).toEqual(["expired", "expired", "expired"]);
  expect((await t.entries()).at(-1)).toMatchObject({
    actor: { id: "portal" },
    data: { cause: "waiter_gone" },
  });
  await check();
  expect(await t.portal.db.waiter.count()).toBe(0);
  expect((await checkEvents(t.admin)).at(-1).status).toBe("intact");
  expect((await exportNow(t)).files["holds.csv"].toString()).toContain("waiter_gone");
});

test("the hook, exec and send-hold send heartbeats while they wait", async () => {
  const hurry =
    "const real = setInterval; globalThis.setInterval = (run, ms) => real(run, ms / 50);";
  laptop.write("hurry.cjs", hurry);
  const waiters = startWaiters({ NODE_OPTIONS: "--require ../hurry.cjs" });
  const holds = await pendingHolds(t, gate, 3);
  const hasBeaten = { hold: { in: holds.map(({ id }) => id) }, heartbeats: { gt: 1 } };
  await expect.poll(() => t.portal.db.waiter.count({ where: hasBeaten })).toBe(3);
  for (const hold of holds) await decide(t.admin, hold, "approve");
  expect((await Promise.all(waiters)).map(({ code }) => code)).toEqual([0, 0, 0]);
});

test("an approval given after the waiter went is made void", async () => {
  const hold = await held(t, gate, awaited());
  await decide(t.admin, hold, "approve");
  await runChecks(SILENT_CHECKS + 1);
  expect(await answer(gate, hold.again)).toBe("deny hold_validation reeflex_hold_expired");
});

test("holds that promised no heartbeats stay", async () => {
  await held(t, gate);
  await gate.holds(holdRecord());
  const client = clientOf();
  await client.engine.decide(await client.envelopeOf(bash("rm -rf data")));
  await runChecks(2 * SILENT_CHECKS);
  await pendingHolds(t, gate, 3);
});

test("neither reading a hold nor another agent's heartbeat keeps it open", async () => {
  const hold = await held(t, await connectAgent(gate, t.admin), awaited());
  const other = await connectAgent(gate, t.admin);
  await runChecks(SILENT_CHECKS);
  expect((await gate.get(`/v1/holds/${hold.hold_id}?wait=0.01`)).body.status).toBe("pending");
  expect((await other.post(`/v1/holds/${hold.hold_id}/heartbeat`)).status).toBe(404);
  await check();
  expect(await statusOf(hold)).toBe("withdrawn");
});

describe("a waiter that is there", () => {
  /** Lets the portal's limit pass twice, with one round of heartbeats in between. */
  async function outlastLimit(holds) {
    const hasBeaten = { hold: { in: holds.map(({ id }) => id) }, heartbeats: { gt: 0 } };
    await runChecks(SILENT_CHECKS);
    vi.advanceTimersByTime(HEARTBEAT_MS);
    await expect.poll(() => t.portal.db.waiter.count({ where: hasBeaten })).toBe(holds.length);
    await runChecks(SILENT_CHECKS);
  }

  beforeEach(() => void vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] }));

  test("keeps its batch, also the hold that is already approved", async () => {
    const running = clientOf().governAll([bash("rm -rf a"), bash("rm -rf b")]);
    const holds = await pendingHolds(t, gate, 2);
    await decide(t.admin, holds[0], "approve");
    await outlastLimit(holds);
    await decide(t.admin, holds[1], "approve");
    expect((await running).map(({ status }) => status)).toEqual(["approved", "approved"]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("keeps its hold while its own resolver is asking", async () => {
    const resolver = async () => {
      await outlastLimit(await pendingHolds(t, gate));
      return { approved: true, by: { type: "human", id: "ana" } };
    };
    const client = clientOf({ resolver, signingKey: gate.secrets.evidence_signing_key });
    expect((await client.govern(bash("rm -rf a"))).status).toBe("approved");
  });
});

describe("the portal's own absence does not count:", () => {
  async function expectWholeMinuteLeft(hold) {
    await runChecks(SILENT_CHECKS);
    expect(await statusOf(hold)).toBe("pending");
    await check();
    expect(await statusOf(hold)).toBe("withdrawn");
  }

  test("a restart", async () => {
    const hold = await held(t, gate, awaited());
    await runChecks(SILENT_CHECKS);
    await t.close();
    t = await startPortal({ variables: t.variables, timedWork: false });
    check = watchWaiters(t.portal);
    await expectWholeMinuteLeft(hold);
  });

  test("a database that reads, but refuses writes", async () => {
    const { db } = t.portal;
    const hold = await held(t, gate, awaited());
    await db.$executeRaw`ALTER TABLE waiter ADD CONSTRAINT refusing CHECK (false) NOT VALID`;
    await expect(runChecks(SILENT_CHECKS)).rejects.toThrow(/refusing/);
    await db.$executeRaw`ALTER TABLE waiter DROP CONSTRAINT refusing`;
    await expectWholeMinuteLeft(hold);
  });
});

test.skipIf(!postgresUrl)(
  "two servers see each other's heartbeats, and end a hold once",
  async () => {
    const shared = {
      DATABASE_URL: await newPostgresDatabase(),
      HOLDPOINT_LOG_KEY: "12".repeat(32),
      HOLDPOINT_ENCRYPTION_KEY: "34".repeat(32),
    };
    const start = () => {
      const variables = { ...shared, HOLDPOINT_DATA_DIR: scratchFolder() };
      return startPortal({ variables, timedWork: false });
    };
    const a = await start();
    const b = await start();
    try {
      const onA = await a.addGate();
      const hold = await held(a, onA, awaited());
      const checks = [a, b].map(({ portal }) => watchWaiters(portal));
      await runChecks(SILENT_CHECKS, checks);
      await new TestGate(b.url, onA.secrets).post(`/v1/holds/${hold.hold_id}/heartbeat`);
      await runChecks(SILENT_CHECKS, checks);
      expect(await typesOf(a, onA)).toEqual(["hold.opened", "decision.made"]);
      await runChecks(2, checks);
      expect(await typesOf(a, onA)).toEqual(["hold.opened", "decision.made", "hold.withdrawn"]);
    } finally {
      await Promise.all([a.close(), b.close()]);
    }
  },
);
