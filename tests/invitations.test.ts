import { afterAll, beforeAll, expect, test } from "vitest";
import { checkPassword } from "@/lib/portal/people/check-password";
import { unique } from "./support/callers";
import { checkEvents, refusal } from "./support/log";
import { ADMIN, PASSWORD, startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

async function invite({
  by = t.admin,
  email = `${unique("guest")}@example.test`,
  role = "reviewer",
} = {}) {
  const { status, body } = await by.post("/api/v1/invitations", { email, role });
  expect(status).toBe(201);
  return { ...body, email };
}

const accept = ({ token }, fields) =>
  t.anyone.post("/api/v1/invitations/accept", { token, password: PASSWORD, ...fields });
const lookUp = ({ token }) => t.anyone.post("/api/v1/invitations/lookup", { token });
const openIds = async () =>
  (await t.admin.get("/api/v1/invitations")).body.items.map(({ id }) => id);
const USED = refusal(410, "link_ended");

test("an invitation makes one member, with the role that the admin chose, and both steps are logged", async () => {
  const invitation = await invite({ email: " New.Person@Example.test ", role: "auditor" });
  const email = "new.person@example.test";
  expect(await openIds()).toContain(invitation.id);
  expect(await accept(invitation)).toMatchObject({ status: 200, body: { email, role: "auditor" } });
  expect(await checkPassword(t.portal, email, PASSWORD, "127.0.0.1")).toMatchObject({
    role: "auditor",
  });
  expect((await t.entries()).slice(-2)).toMatchObject([
    { type: "invitation.created", actor: { name: ADMIN.email }, data: { email, role: "auditor" } },
    {
      type: "member.joined",
      data: { member: { email }, role: "auditor", invitation: invitation.id },
    },
  ]);
  expect(await accept(invitation, { password: "another long password" })).toMatchObject(USED);
  expect(await openIds()).not.toContain(invitation.id);
});

test("fetching the link, looking it up or sending a bad form uses nothing up", async () => {
  const invitation = await invite();
  expect(invitation.url).toBe(`${t.url}/invite#${invitation.token}`);
  await fetch(invitation.url);
  for (const method of ["GET", "HEAD"]) {
    expect(
      (await t.anyone.request(method, `/api/v1/invitations/accept?token=${invitation.token}`))
        .status,
    ).toBe(405);
  }
  expect(await lookUp(invitation)).toMatchObject({
    status: 200,
    body: { email: invitation.email, role: "reviewer" },
  });
  for (const fields of [{ password: "short" }, { role: "admin" }, { email: ADMIN.email }]) {
    expect(await accept(invitation, fields)).toMatchObject(refusal(422, "invalid_request"));
  }
  expect(await accept(invitation)).toMatchObject({ status: 200, body: { role: "reviewer" } });
});

test("of those who race for one link one joins, and the password is the winner's", async () => {
  const invitation = await invite();
  const replies = await Promise.all(
    [0, 1, 2].map((racer) => accept(invitation, { password: `${PASSWORD} ${racer}` })),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 410, 410]);
  expect(
    await checkPassword(
      t.portal,
      invitation.email,
      `${PASSWORD} ${replies.findIndex(({ status }) => status === 200)}`,
      "127.0.0.1",
    ),
  ).not.toBeNull();
});

test("a link that was withdrawn or replaced no longer works", async () => {
  const replaced = await invite({ role: "admin" });
  const withdrawn = await invite({ email: replaced.email });
  expect((await t.admin.post(`/api/v1/invitations/${withdrawn.id}/withdraw`)).status).toBe(200);
  expect(await t.admin.post(`/api/v1/invitations/${withdrawn.id}/withdraw`)).toMatchObject(
    refusal(404, "not_found"),
  );
  expect([await accept(replaced), await accept(withdrawn), await lookUp(withdrawn)]).toMatchObject([
    USED,
    USED,
    USED,
  ]);
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });
});

test.each([
  ["role", { role: "reviewer" }],
  ["remove", {}],
])("a former admin cannot come back through a link that they made (%s)", async (change, body) => {
  const admin = await t.addMember("admin");
  const invitation = await invite({ by: admin, role: "admin" });
  await t.admin.post(`/api/v1/members/${admin.id}/${change}`, body);
  expect(await accept(invitation)).toMatchObject(USED);
});

test("an unknown link is not found, and a member cannot be invited again in any letter case", async () => {
  expect(await accept({ token: `hpi_${"A".repeat(43)}` })).toMatchObject(refusal(404, "not_found"));
  expect(
    await t.admin.post("/api/v1/invitations", {
      email: ADMIN.email.toUpperCase(),
      role: "auditor",
    }),
  ).toMatchObject(refusal(409, "already_member"));
  expect(
    await t.admin.post("/api/v1/invitations", { email: "x@example.test", role: "owner" }),
  ).toMatchObject(refusal(422, "invalid_request"));
});

test("a link expires", async () => {
  const invitation = await invite();
  await t.portal.db.invitation.update({
    where: { id: invitation.id },
    data: { expiresAt: { decrement: 7n * 86_400_000_000n + 1_000_000n } },
  });
  expect(await accept(invitation)).toMatchObject(
    refusal(410, "link_ended", expect.stringContaining("expired")),
  );
  expect(await openIds()).not.toContain(invitation.id);
});
