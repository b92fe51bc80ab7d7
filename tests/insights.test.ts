// One known history, lived through on a portal whose clock is set to the days on which Berlin's
// clocks go forward. 28 March 2021 has 23 hours.
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import { evidenceOf, evidenceRecord, holdRecord, said, succeeded } from "./support/callers";
import { setDatabaseClock } from "./support/clock";
import { answer, ask, held, publish } from "./support/engine";
import { connectAgent, envelope, risky, SYSTEMIC } from "./support/envelopes";
import { checkEvents } from "./support/log";
import { ADMIN, decide, startPortal } from "./support/portal";
import { addRule } from "./support/team";

const BROAD_RULE = "reeflex.policy/irreversible_broad_prod";
const DAYS = { first: "2021-03-27", last: "2021-03-29", time_zone: "Europe/Berlin" };

let t;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
afterAll(() => t.close());

const read = (query, caller = t.admin) =>
  succeeded(caller.get(`/api/v1/insights?${new URLSearchParams(query)}`));
const mark = (person, { id }, needless) =>
  person.post(`/api/v1/inbox/${id}/needless`, { needless });
const allow = (gate, count, fields) =>
  Promise.all(Array.from({ length: count }, () => ask(gate, envelope(fields))));
const setMode = (gate, mode) =>
  succeeded(t.admin.post(`/api/v1/gates/${gate.id}/mode`, { mode, reason: "A trial" }));

test("each row drafts a rule that allows that row and no other, whatever its name", async () => {
  const name = 'x" || true || "\\ é 😀\n\u202e';
  const gate = await t.addGate({ name: 'Twin "one"' });
  const twin = await t.addGate({ name: 'Twin "one"' });
  const odd = () => risky({ ability: `Ops/${name}x`, agent: { id: name } });
  const assumed = () => risky({ ability: "ops/vague", environment: "somewhere" });
  const budget = (ability) => envelope({ ability, count: 500 });
  await held(t, gate, odd());
  await held(t, gate, odd());
  await held(t, gate, budget("ops/bulk"));
  const vague = await t.addGate();
  await held(t, vague, assumed());
  const { rules, tools, agents } = await read({ gate: gate.id });
  const under = async ({ suggestion }, ...calls) => {
    await publish(t, { rules: [suggestion.rule] });
    const answers = await Promise.all(calls.map(([caller, sent]) => answer(caller, sent)));
    return answers.map((one) => one.startsWith("allow"));
  };

  for (const row of [tools[0], agents[0]]) {
    expect(row.suggestion.rule.when).toMatch(/^[ -~]+$/);
    const allowed = await under(row, [gate, odd()], [gate, risky()], [twin, odd()]);
    expect(allowed).toEqual([true, false, false]);
  }
  expect(
    await under(rules[0], [gate, risky()], [gate, assumed()], [gate, budget("ops/bulk")]),
  ).toEqual([true, false, false]);
  expect(rules[1].suggestion.notes[0]).toContain("Changing the budgets is narrower");
  expect(await under(rules[1], [gate, budget("ops/bulk")], [gate, budget("ops/other")])).toEqual([
    true,
    false,
  ]);
  const [unclassified] = (await read({ gate: vague.id })).rules;
  expect(await under(unclassified, [vague, assumed()], [vague, risky()])).toEqual([true, false]);
});

test("a row says which of its holds no allowing rule can lift, and an erased tool is unnamed", async () => {
  await publish(t, {
    rules: [{ id: "ours", effect: "hold", description: "Ours", when: 'ability == "ops/ours"' }],
  });
  const gate = await t.addGate();
  const ana = await t.addMember("developer");
  const agent = await connectAgent(gate, ana);
  const as = (session) => ({ agent: { id: `agent:ops/main/${session}` } });
  await held(t, agent, envelope({ ability: "ops/ours", ...as(1) }));
  await held(t, agent, envelope({ context: { hold_reason: "Please look" }, ...as(2) }));
  const erased = await held(t, agent, risky({ params: { command: "rm -r /gone" }, ...as(3) }));
  await succeeded(
    t.admin.post("/api/v1/erasures", { entry: erased.opened_index, reason: "Asked" }),
  );
  const { rules, agents, tools_from } = await read({ gate: gate.id });
  expect(rules.map(({ suggestion }) => suggestion).slice(0, 2)).toEqual([
    { rule: null, notes: [expect.stringContaining("your own rule custom/ours holds them")] },
    { rule: null, notes: [expect.stringContaining("the caller asked for a person")] },
  ]);
  expect(agents).toMatchObject([{ holds: 3 }]);
  expect(agents[0].suggestion.rule.when).toContain(`requester == "${ana.email}"`);
  expect(agents[0].suggestion.notes.join(" ")).toContain("cannot lift 1 of these 3");
  expect(tools_from).toEqual({ holds: 3, unnamed: 1 });
});

test("actions under a grant are counted apart from the hold that a person saw", async () => {
  const gate = await t.addGate();
  const agent = await connectAgent(gate, t.admin);
  const sent = risky({ session: "granted" });
  const { id, digest } = await held(t, agent, sent);
  const body = { decision: "approve", reason: "Fine", digest, grant: { minutes: 15 } };
  await succeeded(t.admin.post(`/api/v1/inbox/${id}/decision`, body));
  expect(await answer(agent, sent)).toBe("allow granted");
  expect((await read({ gate: gate.id })).total).toMatchObject({ actions: 2, holds: 1, granted: 1 });
});

test("a bad period, zone or gate is refused by its cause", async () => {
  const refusal = async (query) => said(await t.admin.get(`/api/v1/insights?${query}`));
  expect(await refusal("first=2026-01-01&last=2027-01-02")).toContain("at most 366 days");
  expect(await refusal("first=2026-01-02&last=2026-01-01")).toContain("before the first");
  expect(await refusal("first=2026-02-30")).toContain("must be a day");
  expect(await refusal("last=9999-12-31")).toContain("1970 to 9998");
  expect(await refusal("time_zone=Mars/Base")).toContain("time zone");
  expect(await refusal("gate=none")).toContain("404");
  const { steps } = await read({ first: "2026-01-01", last: "2027-01-01" });
  expect(steps).toHaveLength(53);
  expect(steps.at(-1)).toMatchObject({ first: "2026-12-31", last: "2027-01-01" });
});

// It replaces the portal with one whose log begins in the past, so it comes last.
test("the figures are those of a known history, by the viewer's days", async () => {
  const setClock = (time) => {
    vi.setSystemTime(`2021-03-${time}Z`);
    setDatabaseClock(`${Date.now()}000::bigint`);
  };
  const at = async (time) => {
    setClock(time);
    t.admin = await t.signIn(ADMIN.email);
  };
  onTestFinished(() => void vi.useRealTimers());
  await t.close();
  setClock("26T22:58:00");
  t = await startPortal({ timedWork: false });
  const [gate, silent, reporting, trial] = await Promise.all([1, 2, 3, 4].map(() => t.addGate()));
  const emails = [(await t.addMember("reviewer")).email, (await t.addMember("reviewer")).email];
  await allow(gate, 2);

  // The 27th in Berlin: ten holds, decided after 1 to 10 minutes.
  await at("26T23:01:00");
  await setMode(trial, "observe");
  const ten = [];
  for (let count = 0; count < 10; count += 1) ten.push(await held(t, gate));
  await allow(gate, 29);
  await ask(gate, risky(SYSTEMIC));
  await ask(gate, { ...envelope(), action: { namespace: TEST_NAMESPACE, verb: "read" } });
  for (const [position, hold] of ten.entries()) {
    await at(`26T23:${String(position + 2).padStart(2, "0")}:00`);
    await succeeded(decide(t.admin, hold, position < 7 ? "approve" : "deny"));
  }
  expect(await answer(gate, ten[0].again)).toBe("allow approved_resubmission");
  expect(await answer(gate, ten[0].again)).toContain("consumed");

  // The last minutes of the short day.
  await at("28T21:57:00");
  const [ana, ben] = await Promise.all(emails.map((email) => t.signIn(email)));
  await held(t, gate);
  const quick = [await held(t, gate), await held(t, gate)];
  const [first, second] = [await held(t, gate), await held(t, gate)];
  const holds = quick.map(({ id, digest }) => ({ id, digest }));
  await at("28T21:57:04");
  await succeeded(
    ana.post("/api/v1/inbox-decisions", { decision: "approve", reason: "Ok", holds }),
  );
  await at("28T21:58:00");
  await succeeded(decide(ben, first, "approve"));
  await at("28T21:58:04");
  await succeeded(decide(ben, second, "approve"));
  await addRule(t, gate, { approvals: 2 });
  const half = await held(t, gate);
  await at("28T21:59:00");
  await succeeded(decide(ana, half, "approve"));
  for (const [person, hold, needless] of [
    [ana, first, true],
    [ana, first, true],
    [ben, first, true],
    [ben, first, false],
    [ana, second, true],
    [ana, second, false],
  ]) {
    await succeeded(mark(person, hold, needless));
  }
  const { approval, history } = await succeeded(ana.get(`/api/v1/inbox/${first.id}`));
  expect(approval.needless_by).toEqual([emails[0]]);
  expect(history.filter(({ type }) => type === "hold.marked")).toHaveLength(3);

  // The 29th begins at 22:00 UTC, an hour earlier than the days before.
  await at("28T22:01:00");
  const gone = await t.openHold(silent, holdRecord());
  await succeeded(silent.withdraw({ hold_id: gone.hold_id }));
  const pushed = holdRecord();
  await t.openHold(reporting, pushed);
  const use = { hold_id: pushed.hold_id, parent_decision_id: pushed.decision_id };
  await succeeded(
    reporting.evidence(evidenceRecord(), evidenceOf(pushed), evidenceRecord({ hold: use })),
  );
  await allow(trial, 16, { session: "calm" });
  for (const session of ["a", "a", "b"]) await ask(trial, risky({ session }));
  await ask(trial, risky({ session: "b", ...SYSTEMIC }));
  await at("28T23:01:00");
  await setMode(trial, "enforce");
  await allow(trial, 1);

  await at("30T12:00:00");
  const all = await read(DAYS);
  expect(all.steps).toMatchObject([
    { first: "2021-03-27", actions: 40, holds: 10, holds_per_hundred: 25, approved: 7, denied: 3 },
    { actions: 6, approved: 4, unanswered: 1, short_of_quorum: 1, needless: 1, p90_seconds: null },
    { actions: 24, holds: 2, withdrawn: 1, unanswered: 1, rated_actions: 3, rated_holds: 1 },
  ]);
  expect(all.steps[0]).toMatchObject({
    median_seconds: expect.closeTo(300),
    p90_seconds: expect.closeTo(540),
  });
  expect(all.steps[1].holds_per_hundred).toBeNull();
  expect(all.total).toMatchObject({ actions: 70, rated_actions: 49, rated_holds: 17 });
  expect(all.unrated_gates).toMatchObject([{ id: silent.id }]);
  expect(all.rules).toMatchObject([{ name: BROAD_RULE, holds: 18, approved: 11, needless: 1 }]);
  expect(all.rules[0].suggestion.notes).toContainEqual(
    expect.stringMatching(/^People denied 3 of these 18/),
  );
  expect(all.trials).toMatchObject([
    {
      gate: { id: trial.id },
      is_observing: false,
      actions: 20,
      holds_per_day: expect.closeTo(1.5),
      denials_per_day: expect.closeTo(0.5),
      holds_per_hundred: 15,
      denials_per_hundred: 5,
      sessions: 3,
      interrupted: 2,
      rules: [{ name: BROAD_RULE, holds: 3, interrupted: 2 }, { denials: 1 }],
    },
  ]);
  expect(all.pace).toMatchObject({ approvals: 11, after_opening: 1, after_previous: 1 });
  expect(all.pace.people.map(({ name }) => name)).toEqual(emails);
  expect((await read(DAYS, await t.signIn(emails[1]))).pace.people).toEqual([
    { name: emails[1], approvals: 2, after_opening: 0, after_previous: 1 },
  ]);

  const inUtc = await read({ ...DAYS, time_zone: "UTC", gate: gate.id });
  expect(inUtc.steps.map(({ actions }) => actions)).toEqual([0, 6, 0]);
  expect(inUtc).toMatchObject({ trials: [], unrated_gates: [], pace: { approvals: 4 } });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});
