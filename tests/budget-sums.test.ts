import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { HOUR, knownTime } from "@/lib/core/base/time";
import { NOTHING_USED, withAction, withGateMoney } from "@/lib/core/policy/budgets";
import { clockOf } from "@/lib/core/protocol/entries";
import { readGateMoney } from "@/lib/portal/engine/read-gate-money";
import { readUsage } from "@/lib/portal/engine/read-usage";
import { Caller } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { backUp } from "./support/database-owner";
import { ask, held, policyFileOf } from "./support/engine";
import { envelope } from "./support/envelopes";
import { postgresUrl } from "./support/installation";
import { ADMIN, decide, startPortal } from "./support/portal";

/** No multiple of it is near an hour, so the test's own duration moves nothing out of a window. */
const STEP_SECONDS = 13 * 60;

let t, other, budgets;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  // The embedded database has only one server.
  other = postgresUrl ? await startPortal({ variables: t.variables, timedWork: false }) : t;
  ({ budgets } = await policyFileOf(t));
});
afterAll(() => other.close().then(t.close));

test("a commit reads only the charges that are new to it, also after another server's", async () => {
  const gate = await t.addGate();
  const pay = (caller) => ask(caller, envelope({ session: "busy", params: { amount: 1 } }));
  const readsInSumming = () =>
    t.portal.log.commit(async (commit) => {
      const readSoFar = async () => {
        const [{ rows }] = await commit.db.$queryRaw`
          SELECT (seq_tup_read + idx_tup_fetch)::int AS rows FROM pg_stat_xact_user_tables
          WHERE relid = 'decision'::regclass`;
        return rows;
      };
      const before = await readSoFar();
      await readUsage(commit, [{ gate: gate.id, session: "busy" }], commit.time);
      await readGateMoney(commit, [gate.id], budgets, commit.time);
      return (await readSoFar()) - before;
    });
  await Promise.all(Array.from({ length: 100 }, () => pay(gate)));
  await readsInSumming();
  await pay(through(other, gate));
  expect(await readsInSumming()).toBe(2);
});

const session = fc.constantFrom("a", "b");
const action = fc.record({
  session,
  verb: fc.constantFrom("update", "delete", "transact"),
  externality: fc.constantFrom("internal", "outbound"),
  count: fc.integer({ min: 1, max: 3 }),
  params: fc.record({
    amount: fc.constantFrom(0, 0.1, 0.2, 0.000001, 19.99, 700),
    currency: fc.constantFrom("EUR", "USD", "SEK", "NOK"),
  }),
});
const step = fc.record({
  event: fc.constantFrom(
    ...["wait", "wait", "wait", "wait", "setBack", "renew", "renew", "void"],
    ...["fail", "backUp", "restore", "none"],
  ),
  session,
  steps: fc.integer({ min: 1, max: 2 }),
  server: fc.nat(1),
  actions: fc.array(action, { minLength: 2, maxLength: 4 }),
});

test("each decision's sums are the plain sums of the log before it, whatever happens", async () => {
  const gate = await t.addGate();
  const servers = [t, other];
  let shift = 0;
  let restore = await backUp(t);
  const wait = async (steps) => {
    shift += steps * STEP_SECONDS;
    shiftClocks(shift);
    t.admin = await t.signIn(ADMIN.email);
  };
  const post = async (path, body) =>
    expect((await t.admin.post(`/api/v1${path}`, { reason: "A test", ...body })).status).toBe(200);
  const renew = async ({ session, server }) => {
    const hold = await held(t, gate, envelope({ session, count: budgets.objects + 1 }));
    expect((await decide(t.admin, hold, "approve")).status).toBe(200);
    await ask(through(servers[server], gate), envelope({ session }));
  };
  const events = {
    none() {},
    wait: ({ steps }) => wait(steps),
    setBack: ({ steps }) => wait(-steps),
    renew,
    async void(given) {
      await renew(given);
      await post("/pause", { gate: gate.id });
      await post("/resume", { gate: gate.id });
    },
    fail({ server }) {
      vi.spyOn(servers[server].portal.log, "afterWork").mockRejectedValueOnce(new Error("A test"));
    },
    async backUp() {
      restore = await backUp(t);
    },
    async restore() {
      await expectPlainSums(gate);
      await ask(gate, envelope());
      await restore();
      await wait(1);
      await post("/log/acknowledge-restore");
    },
  };

  const steps = fc.sample(step, { seed: 20, numRuns: 70 });
  expect(new Set(steps.map(({ event }) => event))).toEqual(new Set(Object.keys(events)));
  for (const one of steps) {
    await events[one.event](one);
    const caller = through(servers[one.server], gate);
    const replies = await Promise.all(
      one.actions.map((fields) => caller.post("/v1/decide", envelope(fields))),
    );
    const failed = replies.filter(({ status }) => status !== 200);
    expect(failed.length).toBeLessThanOrEqual(one.event === "fail" ? 1 : 0);
  }
  await expectPlainSums(gate);
}, 120_000);

function through(server, gate) {
  return new Caller(server.url, { Authorization: `Bearer ${gate.secrets.gate_token}` });
}

async function expectPlainSums(gate) {
  const made = (await t.entries()).filter(
    ({ type, data }) => type === "decision.made" && data.gate === gate.id,
  );
  const renewals = await t.portal.db.hold.findMany({
    where: { gateId: gate.id, renewsBudget: true, status: "approved" },
  });
  for (const [position, entry] of made.entries()) {
    const { session, used, gate_money } = entry.data;
    const time = knownTime(entry.time);
    const inHour = made
      .slice(0, position)
      .filter((one) => one.data.charged && knownTime(one.time) > knownTime(clockOf(entry)) - HOUR);
    const standing = renewals.filter(
      (hold) =>
        hold.session === session && hold.closedAt < time && !(hold.voidAt && hold.voidAt < time),
    );
    const plain = inHour
      .filter((one) => one.data.session === session)
      .filter((one) => standing.every(({ closedAt }) => knownTime(one.time) > closedAt))
      .reduce((sum, { data }) => withAction(sum, data.action, data.charged), NOTHING_USED);
    expect(used, `entry ${entry.index}`).toEqual(plain);
    if (!gate_money) continue;
    expect(gate_money, `entry ${entry.index}`).toEqual(
      inHour.reduce((sum, { data }) => withGateMoney(budgets, sum, data.charged), {}),
    );
  }
}
