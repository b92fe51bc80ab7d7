import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { DATABASE_CLOCK } from "@/lib/portal/db/clock";
import { eraseOldEnvelopes } from "@/lib/portal/operations/retention/retention-time";
import { backupOf, restoreTo } from "./support/backups";
import { said, succeeded, TestGate } from "./support/callers";
import { setDatabaseClock, shiftClocks } from "./support/clock";
import { tamper } from "./support/database-owner";
import { ask, held, publish } from "./support/engine";
import { connectAgent } from "./support/envelopes";
import { approveWithGrant, fateOf, granted, toolCalls } from "./support/grants";
import { newInstallation } from "./support/installation";
import { checkEvents } from "./support/log";
import { METRICS, scrape } from "./support/metrics";
import { ADMIN, startPortal } from "./support/portal";
import { addRule, addTeam, setTeams } from "./support/team";

const HOUR = 3600;
const reason = "A test";

let t;
beforeAll(async () => {
  t = await startPortal({ timedWork: false, settings: METRICS });
});
afterAll(() => t.close());

const post = (path, body, person = t.admin) => succeeded(person.post(`/api/v1/${path}`, body));
const itemOf = ({ id }, { admin } = t) => succeeded(admin.get(`/api/v1/grants/${id}`));
const checked = async ({ admin } = t) => (await checkEvents(admin)).at(-1);

/** A grant that has been used once, on a gate of its own. */
async function liveGrant(on = t, wish = undefined) {
  const gate = await on.addGate();
  const call = toolCalls();
  const grant = await granted(on, gate, call(), wish);
  expect(await fateOf(gate, call())).toBe("granted");
  return { gate, call, grant };
}

async function ownPortal(variables) {
  const own = await startPortal({ timedWork: false, variables });
  onTestFinished(own.close);
  return own;
}

async function pauseAndResume(pause, resume, body) {
  await post(pause, { ...body, reason });
  await post(resume, { ...body, reason });
}

const stopSession = (gate, session) => {
  const path = `gates/${gate.id}/agent-session`;
  return pauseAndResume(`${path}/stop`, `${path}/resume`, { session });
};

test.each([
  ["revoked", "its revocation", ({ grant }) => post(`grants/${grant.id}/revoke`, { reason })],
  ["pause", "a pause of all", () => pauseAndResume("pause", "resume", {})],
  ["pause", "its gate's pause", ({ gate }) => pauseAndResume("pause", "resume", { gate: gate.id })],
  ["pause", "its session's stop", ({ gate, grant }) => stopSession(gate, grant.session)],
  ["erasure", "an erasure", ({ hold }) => post("erasures", { entry: hold.opened_index, reason })],
  ["giver", "its giver's removal", ({ giver }) => post(`members/${giver.id}/remove`)],
  ["giver", "a lesser role", ({ giver }) => post(`members/${giver.id}/role`, { role: "auditor" })],
  ["giver", "leaving the team", ({ giver }) => setTeams(t, giver, [])],
])("it ends for the cause %s by %s", async (cause, _name, end) => {
  const [gate, giver] = [await t.addGate(), await t.addMember("reviewer")];
  await addRule(t, gate, { teams: [await addTeam(t, giver)] });
  const call = toolCalls();
  const hold = await held(t, gate, call());
  const { grant } = await succeeded(approveWithGrant(giver, hold));
  const retried = call({ meta: { nonce: "n", retry_key: "r" } });
  expect(await fateOf(gate, retried)).toBe("granted");
  await end({ gate, giver, hold, grant });
  expect([await fateOf(gate, call()), await fateOf(gate, retried)]).toEqual(["held", "held"]);
  expect(await itemOf(grant)).toMatchObject({ status: "ended", used: 1, ended: { cause } });
});

test("it outlives another session's stop, and ends with its credential or gate", async () => {
  const { gate, call, grant } = await liveGrant();
  const developer = await t.addMember("developer");
  const agent = await connectAgent(gate, developer);
  const [kept, revoked] = [await granted(t, agent, call()), await granted(t, agent, toolCalls()())];
  await stopSession(gate, "another");
  expect(await fateOf(gate, call())).toBe("granted");

  const listed = async (query = "") =>
    (await developer.get(`/api/v1/grants${query}`)).body.items.map(({ id }) => id);
  expect(said(await developer.post(`/api/v1/grants/${grant.id}/revoke`))).toMatch(/^404/);
  await post(`grants/${revoked.id}/revoke`, {}, developer);
  expect([await listed(), await listed("?status=over")]).toEqual([[kept.id], [revoked.id]]);

  const { holdpoint_live_grants: live } = await scrape(t.url);
  await post(`members/${developer.id}/remove`);
  expect((await itemOf(kept)).ended.cause).toBe("credential");
  await post(`gates/${gate.id}/revoke`);
  expect((await itemOf(grant)).ended.cause).toBe("gate");
  expect(await scrape(t.url)).toMatchObject({ holdpoint_live_grants: live - 2 });
  expect(await checked()).toMatchObject({ status: "intact" });
});

test("a gate's rotation ends the grants of its own token, and not those of its agents", async () => {
  const { gate, call, grant } = await liveGrant();
  const agent = await connectAgent(gate, t.admin);
  await granted(t, agent, call());
  const rotated = new TestGate(t.url, await post(`gates/${gate.id}/rotate`));
  expect((await itemOf(grant)).ended.cause).toBe("credential");
  expect([await fateOf(rotated, call()), await fateOf(agent, call())]).toEqual(["held", "granted"]);
});

test("a session has at most 50, and the end of one makes room", async () => {
  const [gate, call] = [await t.addGate(), toolCalls()];
  const wish = { minutes: 5, reach: "command" };
  const given = [];
  while (given.length < 50) given.push(await granted(t, gate, call(), wish));
  const hold = await held(t, gate, call());
  expect(said(await approveWithGrant(t.admin, hold))).toMatch(/^409 .*at most 50 live grants/);
  await post(`grants/${given[0].id}/revoke`, {});
  expect((await succeeded(approveWithGrant(t.admin, hold))).grant.status).toBe("live");
}, 120_000);

test("it runs out with the API token that gave it", async () => {
  const own = await ownPortal();
  const [gate, call] = [await own.addGate(), toolCalls()];
  await addRule(own, gate, { allow_api_token: true });
  const wish = { name: "bot", scopes: ["approve", "read"], expires_in_days: 1 };
  const { token, expires_at } = await post("me/tokens", wish, own.admin);
  shiftClocks(23 * HOUR);
  const grant = await granted(own, gate, call(), { minutes: 480 }, own.bearer(token));
  expect([grant.expires_at, await fateOf(gate, call())]).toEqual([expires_at, "granted"]);
  shiftClocks(24 * HOUR + 1);
  expect(await fateOf(gate, call())).toBe("held");
  expect(await checked(own)).toMatchObject({ status: "intact" });
});

test("no edit to its row brings back a use, a revoked grant, or one that it hid from a pause", async () => {
  const own = await ownPortal();
  const edit = ({ id }, change) =>
    tamper(own, `UPDATE session_grant SET ${change} WHERE id = '${id}'`);
  const usedUp = await liveGrant(own, { minutes: 5, uses: 1 });
  await edit(usedUp.grant, "uses_left = 1");
  const detail = expect.stringContaining("was changed (usesLeft)");
  expect(await checked(own)).toMatchObject({ status: "broken", detail });

  const revoked = await liveGrant(own);
  await post(`grants/${revoked.grant.id}/revoke`, {}, own.admin);
  await edit(revoked.grant, "ended_index = NULL");

  const hidden = await liveGrant(own);
  await edit(hidden.grant, "ended_index = 1");
  for (const path of ["pause", "resume"]) {
    await post(path, { gate: hidden.gate.id, reason }, own.admin);
  }
  await edit(hidden.grant, "ended_index = NULL");

  const forged = await liveGrant(own, { minutes: 5, uses: 1 });
  await edit(forged.grant, "uses_left = 8");
  await tamper(
    own,
    `UPDATE log_entry SET line = replace(line, '"uses":1,', '"uses":9,')
      WHERE index = ${forged.grant.given_index}`,
  );
  // Any entry that is not routine makes the server read the grant afresh.
  await own.addGate();
  for (const { gate, call } of [usedUp, revoked, hidden, forged]) {
    expect(await fateOf(gate, call())).toBe("held");
  }
});

test("it runs out by either clock, keeps its hold from retention, and ends if the clock goes back", async () => {
  const own = await ownPortal();
  await publish(own, { hold_seconds: 48 * HOUR });
  await post("retention", { days: 1 }, own.admin);
  const [gate, call] = [await own.addGate(), toolCalls()];
  const hold = await held(own, gate, call());
  const [realClock] = DATABASE_CLOCK.strings;
  shiftClocks(25 * HOUR);
  own.admin = await own.signIn(ADMIN.email);
  const { grant } = await succeeded(approveWithGrant(own.admin, hold, { minutes: 480 }));
  await eraseOldEnvelopes(own.portal, new AbortController().signal);
  const fateAt = (server, database) => {
    shiftClocks(33 * HOUR + server);
    setDatabaseClock(`(${realClock} + ${33 * HOUR + database} * 1000000::bigint)`);
    return fateOf(gate, call());
  };
  expect(await fateAt(-100, -100)).toBe("granted");
  expect([await fateAt(1, -100), await fateAt(-100, 1)]).toEqual(["held", "held"]);
  expect(await fateAt(-HOUR, -HOUR)).toBe("held");
  expect((await itemOf(grant, own)).ended.cause).toBe("clock");
});

test("a restore that would revive it ends it", async () => {
  const old = await ownPortal();
  const { gate, call, grant } = await liveGrant(old);
  const file = await backupOf(old.variables);
  await old.close();
  const variables = await newInstallation();
  await restoreTo(variables, file);
  const restored = await ownPortal(variables);
  await post("log/acknowledge-restore", { reason }, restored.admin);
  expect(await itemOf(grant, restored)).toMatchObject({ used: 1, ended: { cause: "restore" } });
  const reply = await ask(new TestGate(restored.url, gate.secrets), call());
  expect(reply.decision).toBe("require_approval");
  expect(await checked(restored)).toMatchObject({ status: "intact" });
});
