import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { SINGLE_SIGN_ON, userActor } from "@/lib/core/protocol/entries";
import { enrolPasskey } from "./support/authenticator";
import { backUp, tamper } from "./support/database-owner";
import { checkEvents } from "./support/log";
import { startPortal } from "./support/portal";

const SSO = {
  issuer: "https://id.example.test",
  client_id: "c",
  scopes: "openid",
  groups_claim: "groups",
  groups: [{ group: "g", role: "auditor", teams: [] }],
  required: false,
};

async function start() {
  const t = await startPortal({ timedWork: false });
  const member = await t.addMember("reviewer");
  await t.admin.post("/api/v1/teams", { name: "security" });
  await enrolPasskey(member, { name: "kept" });
  await member.post(
    `/api/v1/me/passkeys/${(await enrolPasskey(member, { name: "lost" })).id}/remove`,
  );
  return Object.assign(t, {
    member,
    ref: { id: member.id, email: member.email },
    result: async () => JSON.stringify((await checkEvents(t.admin)).at(-1)),
  });
}

let shared, restore;
beforeAll(async () => {
  shared = await start();
  restore = await backUp(shared);
});
afterEach(() => restore());
afterAll(() => shared.close());

test.each([
  ["nothing", "SELECT 1", /"intact"/],
  [
    "a team",
    "UPDATE member SET teams = '{security}' WHERE role = 'reviewer'",
    /changed in the members table/,
  ],
  [
    "a link",
    "UPDATE member SET sso_issuer = 'https://id.example.test', sso_subject = 'me' WHERE role = 'admin'",
    /changed in the members table/,
  ],
  [
    "a passkey's owner",
    "UPDATE passkey SET member_id = (SELECT id FROM member WHERE role = 'admin')",
    /changed in the passkeys table/,
  ],
  [
    "a passkey's entry",
    "UPDATE passkey SET enrolled_index = enrolled_index + 1 WHERE name = 'kept'",
    /changed in the passkeys table/,
  ],
  ["a passkey's removal", "UPDATE passkey SET removed_at = NULL", /changed in the passkeys table/],
  [
    "a deleted passkey",
    "DELETE FROM passkey WHERE name = 'lost'",
    /missing from the passkeys table/,
  ],
  [
    "an added passkey",
    "INSERT INTO passkey SELECT 'passkey_x', org_id, member_id, 'x', name, enrolled_index, created_at FROM passkey LIMIT 1",
    /passkey_x, which no entry records/,
  ],
])("the check of the whole log, after an edit to %s", async (_, statement, expected) => {
  await tamper(shared, statement);
  expect(await shared.result()).toMatch(expected);
});

const withBorrowedRole = (act) => async (t) => {
  await tamper(t, `UPDATE member SET role = 'admin' WHERE id = '${t.member.id}'`);
  await act(t);
  await tamper(t, `UPDATE member SET role = 'reviewer' WHERE id = '${t.member.id}'`);
};

test.each([
  [
    "a team joined with a borrowed role",
    withBorrowedRole(({ member }) =>
      member.post(`/api/v1/members/${member.id}/teams`, { teams: ["security"] }),
    ),
    /not show as an admin/,
  ],
  [
    "a provider set up by a reviewer",
    (t) =>
      t.portal.log.commit(async (commit) => commit.append("sso.configured", userActor(t.ref), SSO)),
    /not show as an admin/,
  ],
  [
    "an edited team that a later change covers up",
    async (t) => {
      await tamper(t, "UPDATE member SET teams = '{security}' WHERE role = 'reviewer'");
      await t.admin.post(`/api/v1/members/${t.member.id}/teams`, { teams: [] });
    },
    /teams that the log had not given/,
  ],
  [
    "a role that no group gives",
    (t) =>
      t.portal.log.commit(async (commit) => {
        commit.append(
          "sso.configured",
          userActor(await commit.db.member.findFirst({ where: { role: "admin" } })),
          SSO,
        );
        commit.append("member.role_changed", SINGLE_SIGN_ON, {
          member: t.ref,
          from: "reviewer",
          to: "admin",
        });
      }),
    /its settings at that point do not give/,
  ],
])("it finds %s", async (_, act, expected) => {
  const t = await start();
  await act(t);
  expect(await t.result().finally(t.close)).toMatch(expected);
});
