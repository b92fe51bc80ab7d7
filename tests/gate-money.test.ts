import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { detailOf } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { answer, ask, held, policyFileOf, publish } from "./support/engine";
import { envelope } from "./support/envelopes";
import { decide, startPortal } from "./support/portal";

const ALLOWED = "allow default_allow";
const HELD = "require_approval gate_money_budget";

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
beforeEach(async () => {
  gate = await t.addGate();
});
afterAll(() => t.close());

/** Each is in a conversation of its own, unless `fields` name one. */
const refund = (amount, currency = "EUR", fields = {}) =>
  envelope({ verb: "transact", params: { amount, currency }, ...fields });
const answers = (sent, caller = gate) => Promise.all(sent.map((one) => answer(caller, one)));
const refunds = (count, amount) => Array.from({ length: count }, () => refund(amount));

test("of twenty conversations that refund EUR 4,900 at once, five go ahead", async () => {
  expect((await answers(refunds(20, 4900))).sort()).toEqual([
    ...Array(5).fill(ALLOWED),
    ...Array(15).fill(HELD),
  ]);
  expect((await ask(gate, refund(500.01))).reason).toBe(
    "With this, the whole gate's last hour has more money than is allowed " +
      "(EUR 25,000.01 of 25,000).",
  );
  expect(await answers([refund(500), envelope()])).toEqual([ALLOWED, ALLOWED]);
  expect(await answers([refund(0.01), envelope()])).toEqual([HELD, ALLOWED]);
  expect(await answers(refunds(1, 4900), await t.addGate())).toEqual([ALLOWED]);
});

test("the limit is a multiple of a session's, and each currency's share adds up", async () => {
  await publish(t, { budgets: { gate_money_multiple: 1.5 } });
  const halves = [refund(2750, "USD"), refund(2500, "SEK"), refund(2500, "NOK")];
  expect(await answers(halves)).toEqual([ALLOWED, ALLOWED, ALLOWED]);
  expect((await ask(gate, refund(1))).reason).toContain(
    "(5,000 of 7,500 + EUR 1 of 7,500 + USD 2,750 of 8,250)",
  );
});

test("an approval lets that one payment through, and renews nothing for the gate", async () => {
  await answers(refunds(5, 5000));
  const hold = await held(t, gate, refund(10));
  expect(await detailOf(t, hold)).toMatchObject({ renews_budget: false });
  const overSession = await held(t, gate, refund(6000, "EUR", { session: "large" }));
  for (const one of [hold, overSession]) {
    await decide(t.admin, one, "approve");
    expect(await answer(gate, one.again)).toBe("allow approved_resubmission");
  }
  expect(await answers([refund(1), refund(1, "EUR", { session: "large" })])).toEqual([HELD, HELD]);
});

test("a draft's limit is tried and replayed against what the gate had moved", async () => {
  const policy = await policyFileOf(t);
  const withMultiple = (gate_money_multiple) => ({
    policy: { ...policy, budgets: { ...policy.budgets, gate_money_multiple } },
  });
  const stricter = async () =>
    (await t.admin.post("/api/v1/policy/replay", withMultiple(2))).body.stricter;
  const before = await stricter();
  await answers(refunds(3, 4000));
  expect(await stricter()).toBe(before + 1);
  const tried = { envelope: refund(4000), gate: gate.id, ...withMultiple(3) };
  const { body } = await t.admin.post("/api/v1/policy/try", tried);
  expect(body.rule).toBe("holdpoint.policy/gate_money_budget");
});

test("money stops counting after an hour", async () => {
  await answers(refunds(5, 5000));
  shiftClocks(59 * 60);
  expect(await answer(gate, refund(1))).toBe(HELD);
  shiftClocks(61 * 60);
  expect(await answer(gate, refund(1))).toBe(ALLOWED);
});
