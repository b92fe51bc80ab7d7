import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { RULES } from "@/lib/core/protocol/base-pack";
import { detailOf, said, unique } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { answer, held, publish } from "./support/engine";
import { connectAgent, risky } from "./support/envelopes";
import { Laptop } from "./support/laptop";
import { checkEvents } from "./support/log";
import { pendingHolds } from "./support/pending";
import { ADMIN, decide, startPortal } from "./support/portal";
import { addRule } from "./support/team";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

const lift = (member, { id }) => member.post(`/api/v1/inbox/${id}/lift-denial`);

test("the real hook is refused at once, is held on another route, and may ask after a lift", async () => {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const gate = await t.addGate({ workstation: true });
  await laptop.connect("claude-code", gate, t.admin);
  laptop.write("shop/ledger/f.txt", "kept");
  await publish(t, {
    rules: [
      { id: "tidy", effect: "allow", when: 'command.contains("rmdir")', description: "Tidying." },
      { id: "ask", effect: "hold", when: 'command.contains("rm -r ")', description: "Ask." },
    ],
  });
  const call = (tool, input, session) =>
    laptop.call("claude-code", tool, input, { session, env: { HOLDPOINT_MAX_WAIT: "30" } });
  const bash = (command, more, session) => call("Bash", { command, ...more }, session);
  async function deny(running, reason) {
    const [hold] = await pendingHolds(t, gate);
    await decide(t.admin, hold, "deny", reason);
    expect((await running).code).toBe(2);
    return detailOf(t, hold);
  }

  const first = await deny(bash("rm -r ledger"), "The auditors need it.");
  const again = await bash("rm -r ledger", { description: "Tidy up", timeout: 5000 });
  expect(again.code).toBe(2);
  expect(again.stderr).toContain(
    `${ADMIN.email} already denied this action, and said: “The auditors need it.”`,
  );
  expect(again.stderr).toContain(`/app/holds?hold=${first.id}`);
  expect(await t.portal.db.hold.count({ where: { gateId: gate.id } })).toBe(1);
  expect((await detailOf(t, first)).denial).toMatchObject({ tries: 1, may_lift: true });

  const around = "rm ledger/f.txt; rmdir ledger";
  expect(await bash("cat ledger/f.txt && rm -rf dist")).toMatchObject({ code: 0 });
  expect(await bash(around, {}, "another-session")).toMatchObject({ code: 0 });
  const write = call("Write", { file_path: `${laptop.project}/ledger/f.txt`, content: "" });
  const written = await deny(write, "No.");
  expect(written).toMatchObject({
    rule: RULES.anotherRoute,
    route_to: { id: first.id, denied_by: ADMIN.email, reason: "The auditors need it." },
  });
  expect(said(await lift(t.admin, written))).toBe("200");

  // An approval of the other route is spent like any other.
  const running = bash(around);
  const [route] = await pendingHolds(t, gate);
  expect(route.rule).toBe(RULES.anotherRoute);
  await decide(t.admin, route, "approve");
  expect((await running).code).toBe(0);

  expect(said(await lift(t.admin, first))).toBe("200");
  expect(said(await lift(t.admin, first))).toMatch(/^409 hold_closed/);
  expect(await bash(around)).toMatchObject({ code: 0 });
  expect((await deny(bash("rm -r ledger"), "Still no.")).route_to).toBe(null);

  const lines = await t.portal.db.logEntry.findMany({ where: { type: { startsWith: "hold." } } });
  expect(lines.map(({ line }) => line).join()).not.toContain("ledger");
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("Reeflex's clients are held afresh at each try", async () => {
  const gate = await t.addGate();
  const sent = risky();
  const hold = await held(t, gate, sent);
  await decide(t.admin, hold, "deny");
  expect(await answer(gate, { ...sent, meta: {} })).toBe(
    "require_approval irreversible_broad_prod",
  );
  expect((await detailOf(t, hold)).denial).toBe(null);
});

/** A gate in one of whose sessions `command` has been denied. */
async function afterDenial(command) {
  const [gate, session] = [await t.addGate(), unique("session")];
  const sent = (text) =>
    risky({ session, params: { command: text, cwd: "/app" }, meta: { remember_denials: true } });
  const hold = await held(t, gate, sent(command));
  await decide(t.admin, hold, "deny");
  return { gate, sent, hold };
}

test("observe mode gets round neither a denial nor the hold of another route", async () => {
  const { gate, sent } = await afterDenial("rm -r /srv/a");
  await t.admin.post(`/api/v1/gates/${gate.id}/mode`, { mode: "observe", reason: "A trial" });
  const when = 'command.contains("-f")';
  await publish(t, { rules: [{ id: "force", effect: "deny", when, description: "No force." }] });
  const answers = [];
  for (const command of ["rm -r /srv/a", "rm /srv/a/b", "rm -f /srv/a/b", "rm -f /srv/c"]) {
    answers.push(await answer(gate, sent(command)));
  }
  expect(answers).toEqual([
    "deny denied_before",
    "require_approval another_route",
    "deny force",
    "allow observed",
  ]);
});

test("a refused repeat does not bring back a command that was erased", async () => {
  const command = "rm -r /srv/patient-4711";
  const { gate, sent, hold } = await afterDenial(command);
  await t.admin.post("/api/v1/erasures", { entry: hold.opened_index, reason: "Asked" });
  expect(await answer(gate, sent(command))).toBe("deny denied_before");
  expect((await t.entries()).at(-1).data).toMatchObject({ hold_id: hold.hold_id, envelope: null });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("only who could have approved may lift, a rule can match a route, and an hour ends it", async () => {
  const gate = await t.addGate();
  const [developer, reviewer] = [await t.addMember("developer"), await t.addMember("reviewer")];
  const agent = await connectAgent(gate, reviewer);
  await addRule(t, gate, { exclude_requester: true });
  await addRule(t, gate, {
    name: "Second tries",
    match: { rule: RULES.anotherRoute },
    approvals: 2,
  });
  const session = unique("session");
  const call = async (command, caller = agent) =>
    (await caller.post("/v1/calls", { tool: "Bash", input: { command }, session })).body;
  const holdOf = async ({ hold_id }) =>
    detailOf(t, (await t.admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items[0]);

  const drop = "psql -c 'drop table invoices'";
  const hold = await holdOf(await call(drop));
  await decide(t.admin, hold, "deny", "No.");
  const refusal = await call(drop);
  expect(refusal).toMatchObject({ decision: "deny", rule: RULES.deniedBefore });
  expect(refusal).not.toHaveProperty("hold_id");
  // Another member learns nothing by claiming the session.
  expect((await call(drop, await connectAgent(gate, developer))).rule).toBe(RULES.broad);

  const route = await holdOf(await call("psql -c 'delete from invoices where id > 0'"));
  expect(route.approval.rules.map(({ name }) => name)).toContain("Second tries");
  expect(said(await lift(developer, hold))).toMatch(/^403 forbidden/);
  expect(said(await lift(reviewer, hold))).toMatch(/^403 not_yours/);
  expect(said(await lift(t.admin, route))).toMatch(/^409 hold_closed/);

  shiftClocks(3601);
  expect(await call(drop)).toMatchObject({ decision: "require_approval", rule: RULES.broad });
});
