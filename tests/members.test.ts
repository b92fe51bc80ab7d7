import { afterAll, beforeAll, expect, test } from "vitest";
import { checkPassword } from "@/lib/portal/people/check-password";
import { holdRecord, unique } from "./support/callers";
import { checkEvents, refusal } from "./support/log";
import { ADMIN, decide, PASSWORD, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
  t.admin.id = (await t.admin.get("/api/v1/status")).body.member.id;
  gate = await t.addGate();
});
afterAll(() => t.close());

const setRole = (by, { id }, role) => by.post(`/api/v1/members/${id}/role`, { role });
const remove = (by, { id }) => by.post(`/api/v1/members/${id}/remove`);
const tokenOf = async (member) =>
  t.bearer(
    (await member.post("/api/v1/me/tokens", { name: "script", scopes: ["read", "deny"] })).body
      .token,
  );
const activeAdmins = () =>
  t.portal.db.member.findMany({ where: { role: "admin", removedAt: null } });

test("the last admin can be neither demoted nor removed, whoever has been invited or has left", async () => {
  await remove(t.admin, await t.addMember("admin"));
  await t.admin.post("/api/v1/invitations", { email: "next@example.test", role: "admin" });
  expect(await setRole(t.admin, t.admin, "reviewer")).toMatchObject(refusal(409, "last_admin"));
  expect(await remove(t.admin, t.admin)).toMatchObject(refusal(409, "last_admin"));
  expect((await setRole(t.admin, t.admin, "admin")).status).toBe(200);
});

test("a demoted member's next request is refused, by session and by token, and a promotion counts at once too", async () => {
  const reviewer = await t.addMember("reviewer");
  const token = await tokenOf(reviewer);
  const hold = await t.openHold(gate, holdRecord());
  await setRole(t.admin, reviewer, "auditor");
  expect((await t.entries()).at(-1)).toMatchObject({
    type: "member.role_changed",
    actor: { name: ADMIN.email },
    data: { from: "reviewer", to: "auditor" },
  });
  expect(await decide(reviewer, hold, "approve")).toMatchObject(refusal(403, "forbidden"));
  expect(await decide(token, hold, "deny")).toMatchObject(refusal(403, "forbidden"));
  await setRole(t.admin, reviewer, "reviewer");
  expect((await decide(reviewer, hold, "approve")).status).toBe(200);
});

test("a removed member loses their session, open page, token, agent and password, and gets none back by joining again", async () => {
  const reviewer = await t.addMember("reviewer");
  const token = await tokenOf(reviewer);
  const oneTime = t.bearer(
    (await reviewer.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body.token,
  );
  const agent = (await oneTime.post("/api/v1/agent/connect")).body.core_credential;
  const openPage = reviewer.get(
    `/api/v1/status?wait=30&after=${(await reviewer.get("/api/v1/status")).body.version}`,
  );
  expect((await remove(t.admin, reviewer)).status).toBe(200);
  expect(await openPage).toMatchObject(refusal(401, "not_signed_in"));
  expect(await checkPassword(t.portal, reviewer.email, PASSWORD, "127.0.0.1")).toBeNull();
  expect((await t.admin.get("/api/v1/members")).body.items.map(({ id }) => id)).not.toContain(
    reviewer.id,
  );
  expect(await setRole(t.admin, reviewer, "admin")).toMatchObject(refusal(404, "not_found"));

  const invitation = await t.admin.post("/api/v1/invitations", {
    email: reviewer.email,
    role: "reviewer",
  });
  expect(
    (
      await t.anyone.post("/api/v1/invitations/accept", {
        token: invitation.body.token,
        password: PASSWORD,
      })
    ).status,
  ).toBe(200);
  expect(await reviewer.get("/api/v1/inbox")).toMatchObject(refusal(401, "not_signed_in"));
  expect(await token.get("/api/v1/inbox")).toMatchObject(refusal(401, "invalid_token"));
  expect((await t.anyone.post("/api/v1/agent/introspect", { token: agent.token })).body).toEqual({
    active: false,
  });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test("a write that was let in before its author's demotion does not commit after it", async () => {
  const admin = await t.addMember("admin");
  // A session notes a visit only when the last one is old, which shows that the request has been
  // let in.
  await t.portal.db.session.updateMany({ where: { memberId: admin.id }, data: { lastSeenAt: 0n } });
  let sendBody;
  const body = new ReadableStream({
    start(controller) {
      sendBody = controller;
      controller.enqueue(Buffer.from("{"));
    },
  });
  const reply = fetch(`${t.url}/api/v1/gates`, {
    method: "POST",
    headers: admin.headers,
    body,
    duplex: "half",
  });
  await expect
    .poll(() => t.portal.db.session.count({ where: { memberId: admin.id, lastSeenAt: 0n } }))
    .toBe(0);
  await setRole(t.admin, admin, "reviewer");
  sendBody.enqueue(Buffer.from('"name":"too late"}'));
  sendBody.close();
  expect((await reply).status).toBe(403);
  expect(await t.portal.db.gate.count({ where: { name: "too late" } })).toBe(0);
});

test.each([
  ["demote each other", (a, b) => setRole(a, b, "reviewer")],
  ["remove each other", (a, b) => remove(a, b)],
  ["both step down", (a) => setRole(a, a, "auditor")],
  ["both leave", (a) => remove(a, a)],
])("when the last two admins %s at once, one remains", async (_, act) => {
  const [{ id, email }] = await activeAdmins();
  const first = Object.assign(await t.signIn(email), { id });
  const { token } = (
    await first.post("/api/v1/invitations", {
      email: `${unique("second")}@example.test`,
      role: "admin",
    })
  ).body;
  const joined = (await t.anyone.post("/api/v1/invitations/accept", { token, password: PASSWORD }))
    .body;
  const second = Object.assign(await t.signIn(joined.email), { id: joined.id });
  const replies = await Promise.all([act(first, second), act(second, first)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([
    200,
    expect.toBeOneOf([401, 403, 409]),
  ]);
  expect(await activeAdmins()).toHaveLength(1);
});
