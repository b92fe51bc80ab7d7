import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Holdpoint } from "@/lib/agent/sdk";
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { DAY, MINUTE } from "@/lib/core/base/time";
import { typesOf, unique } from "./support/callers";
import { answer, ask, held } from "./support/engine";
import { connectAgent, envelope, risky } from "./support/envelopes";
import { checkEvents } from "./support/log";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { relayTo } from "./support/relay";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const meta = { nonce: "n", retry_key: "k" };
const bash = (command) => ({ tool: "Bash", input: { command } });
const statusOf = async (caller, sent) => (await caller.post("/v1/decide", sent)).status;
const control = (path, body) => t.admin.post(`/api/v1${path}`, { reason: "A drill", ...body });

/** A client that loses the reply to the first request that `isLost`. */
async function losingClient(isLost = () => true) {
  let hasLost = false;
  const before = (path, body) => {
    if (hasLost || path !== "/v1/decide" || !isLost(JSON.parse(body))) return null;
    hasLost = true;
    return "lose the reply";
  };
  const url = await relayTo(t.url, { before });
  const agent = { namespace: "ops", session: unique("s") };
  return new Holdpoint({ url, token: gate.secrets.gate_token, agent, environment: "production" });
}

test.each([
  ["npm test", "allowed"],
  ["rm -rf /", "denied"],
])("after a lost reply, %s is %s by its one decision", async (command, status) => {
  const outcome = await (await losingClient()).govern(bash(command));
  expect(outcome.status).toBe(status);
  const { items } = (await t.admin.get(`/api/v1/decisions?gate=${gate.id}`)).body;
  expect(items).toMatchObject([{ decision_id: outcome.decisionId }]);
});

test("after a lost reply, the client waits for the first hold and spends its approval", async () => {
  const outcome = (await losingClient()).govern(bash("rm -rf data"));
  const [hold] = await pendingHolds(t, gate);
  await decide(t.admin, hold, "approve");
  expect(await outcome).toMatchObject({ status: "approved", holdId: hold.hold_id });
});

test("a spend is never repeated, by our client or for a caller that sends it again", async () => {
  const outcome = (await losingClient((sent) => sent.approval.present)).govern(bash("rm -rf data"));
  await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
  expect(await outcome).toMatchObject({ mayRun: false, status: "unreachable" });

  const hold = await held(t, gate, risky({ session: "s", meta }));
  await decide(t.admin, hold, "approve");
  expect(await answer(gate, hold.again)).toBe("allow approved_resubmission");
  expect(await answer(gate, hold.again)).toBe("deny hold_validation reeflex_hold_consumed");
  expect(await ask(gate, risky({ session: "s", meta }))).toEqual(hold.reply);
});

test("retries that race get one reply, and open one hold", async () => {
  const sent = risky({ meta });
  const replies = await Promise.all(Array.from({ length: 10 }, () => ask(gate, sent)));
  expect(replies).toEqual(Array(10).fill(replies[0]));
  expect(await typesOf(t, gate)).toEqual(["hold.opened", "decision.made"]);
});

test("another action, credential or call with the same nonce is refused", async () => {
  const sent = envelope({ meta, params: { command: "ls" } });
  await ask(gate, sent);
  expect(await statusOf(gate, { ...sent, params: { command: "rm -rf data" } })).toBe(400);
  expect(await statusOf(await connectAgent(gate, t.admin), sent)).toBe(400);

  const engine = new EngineClient({ url: t.url, token: gate.secrets.gate_token });
  const own = envelope({ meta: { nonce: "own", timestamp: "2026-01-01T00:00:00Z" } });
  await engine.decide(own);
  await expect(engine.decide(own)).rejects.toThrow(/nonce was already sent/);
});

test("a pause since the first answer has the retry judged again", async () => {
  const allowed = envelope({ session: "s", meta });
  const toHold = risky({ session: "s", meta: { ...meta, nonce: "m" } });
  const elsewhere = envelope({ session: "other", meta: { ...meta, nonce: "o" } });
  expect(await answer(gate, allowed)).toMatch(/^allow/);
  const { hold_id } = await ask(gate, toHold);
  const unaffected = await ask(gate, elsewhere);

  await control(`/gates/${gate.id}/agent-session/stop`, { session: "s" });
  expect(await answer(gate, allowed)).toBe("deny frozen");
  expect(await answer(gate, toHold)).toBe("deny frozen");
  expect(await ask(gate, elsewhere)).toEqual(unaffected);
  expect((await gate.get(`/v1/holds/${hold_id}`)).body).toMatchObject({
    status: "expired",
    reason: expect.stringContaining("judged again"),
  });

  await control("/pause", { gate: gate.id });
  expect(await answer(gate, elsewhere)).toBe("deny frozen");
  await control("/resume", { gate: gate.id });
  expect((await ask(gate, elsewhere)).decision_id).not.toBe(unaffected.decision_id);
  expect((await checkEvents(t.admin)).at(-1).status).toBe("intact");
});

test("a retry that comes after a minute, or after a day, is refused", async () => {
  const sent = envelope({ meta });
  await ask(gate, sent);
  for (const age of [MINUTE, DAY]) {
    const data = { receivedAt: { decrement: age } };
    await t.portal.db.decision.updateMany({ where: { gateId: gate.id }, data });
    expect(await statusOf(gate, sent)).toBe(400);
  }
});
