// A client of the built-in engine.
import { expect, onTestFinished } from "vitest";
import { connectAgent, risky } from "./envelopes";

export async function ask(caller, sent) {
  const { status, body } = await caller.post("/v1/decide", sent);
  expect(status, body.detail).toBe(200);
  return body;
}

/** A reply in one line, such as "deny hold_validation reeflex_hold_consumed". */
export function verdictOf({ decision, rule, reason }) {
  return [decision, rule.split("/")[1], ...(rule.endsWith("hold_validation") ? [reason] : [])].join(
    " ",
  );
}

export async function answer(caller, sent) {
  return verdictOf(await ask(caller, sent));
}

/** Returns the hold as the inbox lists it, with the envelope that spends it. */
export async function held({ admin }, caller, sent = risky()) {
  const reply = await ask(caller, sent);
  expect(reply.decision).toBe("require_approval");
  const [item] = (await admin.get(`/api/v1/inbox?q=${reply.hold_id}`)).body.items;
  return {
    ...item,
    reply,
    again: { ...sent, approval: { present: true, hold_id: reply.hold_id } },
  };
}

export async function openHoldFor(t, gate, member) {
  return held(t, await connectAgent(gate, member));
}

export async function policyFileOf({ admin }) {
  return JSON.parse((await admin.get("/api/v1/policy/file")).body);
}

/** Publishes these changes for one test. */
export async function publish(t, { budgets, ...changes }) {
  const before = await policyFileOf(t);
  const { status, body } = await t.admin.post("/api/v1/policy", {
    policy: { ...before, ...changes, budgets: { ...before.budgets, ...budgets } },
  });
  expect(status, body.detail).toBe(200);
  onTestFinished(() =>
    t.admin.post("/api/v1/policy", { policy: before }).then(
      () => {},
      () => {},
    ),
  );
  return body.version;
}
