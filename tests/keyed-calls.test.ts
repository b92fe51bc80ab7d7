import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { succeeded, typesOf } from "./support/callers";
import { ask } from "./support/engine";
import { risky } from "./support/envelopes";
import { ADMIN, decide, startPortal } from "./support/portal";

const REFUND = { tool: "refund", input: { order: "A-17", amount: 40 }, session: "s", key: "k" };

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
beforeEach(async () => {
  gate = await t.addGate();
});
afterAll(() => t.close());

const call = (fields = {}, caller = gate) =>
  succeeded(caller.post("/v1/calls", { ...REFUND, ...fields }));
const stateOf = ({ decision, hold_status }) => `${decision} ${hold_status}`;
const itemOf = async ({ hold_id }) =>
  (await t.admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items[0];
const settle = async (reply, decision = "approve", reason = "Checked") =>
  succeeded(decide(t.admin, await itemOf(reply), decision, reason));

test.each([
  ["a call", (spend) => call({ spend })],
  ["an envelope", (spend) => ask(gate, risky({ session: "s", meta: { key: "k", spend } }))],
])("%s with a key has one hold, is allowed once, and is then refused", async (_name, send) => {
  const first = await send();
  expect(stateOf(first)).toBe("require_approval pending");
  const opened = await typesOf(t, gate);
  expect(await send()).toEqual(first);
  await settle(first);
  const decided = { decided_by: `human:${ADMIN.email}`, decided_reason: "Checked" };
  expect(await send(false)).toEqual({ ...first, ...decided, hold_status: "approved" });
  expect(await typesOf(t, gate)).toEqual([...opened, "hold.decided"]);

  const about = { ...decided, hold_id: first.hold_id, hold_status: "consumed" };
  expect(await send()).toMatchObject({ ...about, decision: "allow" });
  const used = { ...about, decision: "deny", reason: expect.stringContaining("already used") };
  expect([await send(), await send(false)]).toMatchObject([used, used]);
});

test("the same call at once opens one hold, and is allowed once", async () => {
  const race = () => Promise.all(Array.from({ length: 8 }, () => call()));
  const asked = await race();
  expect(new Set(asked.map(({ hold_id }) => hold_id)).size).toBe(1);
  await settle(asked[0]);
  expect((await race()).map(stateOf).sort()).toEqual([
    "allow consumed",
    ...Array(7).fill("deny consumed"),
  ]);
});
