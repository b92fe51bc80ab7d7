// The tables can be changed, used and put back. What the portal signed meanwhile must give that
// away.
import { afterEach, beforeEach, expect, test } from "vitest";
import { PORTAL } from "@/lib/core/protocol/entries";
import { changeHold } from "@/lib/portal/holds/change-hold";
import { detailOf, holdRecord, openShortHold, TestGate } from "./support/callers";
import { tamper } from "./support/database-owner";
import { checkEvents, mark } from "./support/log";
import { ADMIN, decide, PASSWORD, startPortal } from "./support/portal";

let t, gate, hold;
beforeEach(async () => {
  t = await startPortal({ timedWork: false });
  gate = await t.addGate();
  hold = await t.openHold(gate, holdRecord());
});
afterEach(() => t.close());

const result = async () => (await checkEvents(t.admin)).at(-1);
const setMember = ({ id }, data) => t.portal.db.member.update({ where: { id }, data });

async function expectBrokenAt(type, words) {
  const { index } = (await t.entries()).findLast((entry) => entry.type === type);
  expect(await result()).toMatchObject({
    status: "broken",
    index,
    detail: expect.stringContaining(words),
  });
}

/** Signs a step without asking whether the hold allows it. */
function force({ id }, type, details, row = {}) {
  return t.portal.log.commit(async (commit) =>
    changeHold(
      commit,
      { ...(await commit.db.hold.findUnique({ where: { id } })), ...row },
      type,
      PORTAL,
      details,
    ),
  );
}

async function forceApproval(held, details = {}) {
  const { id, email, role } = await t.portal.db.member.findFirst({ where: { email: ADMIN.email } });
  const approval = {
    digest: held.digest,
    envelope_hash: "ab".repeat(32),
    decision: "approve",
    reason: "Forced",
    authentication: "password",
    api_token: null,
    passkey: null,
    requester_unknown: false,
  };
  await force(held, "hold.decided", {
    ...approval,
    person: { id, email, role, teams: [] },
    approvers: [{ id, email }],
    ...details,
  });
}

test("a denial that was hidden and overturned", async () => {
  const { closed_index } = (await decide(t.admin, hold, "deny")).body;
  await tamper(
    t,
    `UPDATE log_entry SET hold = NULL WHERE index = ${closed_index}`,
    "UPDATE hold SET status = 'pending', closed_index = NULL, closed_at = NULL, decided_by = NULL, closed_reason = NULL",
  );
  await decide(t.admin, hold, "approve");
  await tamper(t, `UPDATE log_entry SET hold = '${hold.id}' WHERE index = ${closed_index}`);
  await expectBrokenAt("hold.decided", `entry ${closed_index} had already ended`);
  expect((await detailOf(t, hold)).altered).toContain("already ended");
});

test.each([
  [
    "a rule",
    "UPDATE log_entry SET type = 'hidden' WHERE type = 'approval_rule.saved'",
    "UPDATE log_entry SET type = 'approval_rule.saved' WHERE type = 'hidden'",
  ],
  [
    "a gate's environment",
    "UPDATE gate SET environment = NULL",
    "UPDATE gate SET environment = 'production' WHERE name = 'pinned'",
  ],
])("%s that was hidden while a hold opened", async (_, hide, restore) => {
  const pinned = await t.addGate({ name: "pinned", environment: "production" });
  await t.admin.post("/api/v1/approval-rules", {
    name: "Two",
    match: { environment: "production" },
    approvals: 2,
  });
  await tamper(t, hide);
  // Only a server that has not yet read the rule can be misled.
  await t.close();
  t = await startPortal({ variables: t.variables, timedWork: false });
  const eased = await t.openHold(
    new TestGate(t.url, pinned.secrets),
    holdRecord({ target_environment: "dev" }),
  );
  await tamper(t, restore);
  expect((await decide(t.admin, eased, "approve")).body.status).toBe("approved");
  await expectBrokenAt("hold.opened", "under other approval rules");
});

test.each(["digest", "envelope_hash"])("a decision with another %s", async (field) => {
  await forceApproval(hold, { [field]: "cd".repeat(32) });
  await expectBrokenAt("hold.decided", "another action");
});

test("a decision after the deadline", async () => {
  const short = await openShortHold(t, gate);
  await expect.poll(short.isOverdue).toBe(true);
  await forceApproval(short);
  await expectBrokenAt("hold.decided", "after its deadline");
});

test.each([
  ["hold.spent", { decision_id: "d", reported: { resolution: "approved", decided_by: null } }],
  ["hold.voided", { cause: "gate", reason: null }],
])("%s after a denial", async (type, details) => {
  await decide(t.admin, hold, "deny");
  await force(hold, type, details);
  await expectBrokenAt(type, "did not have");
});

test("a step of a hold that was never opened", async () => {
  await force(hold, "hold.secrets_revealed", {}, { id: "hold_none" });
  await expectBrokenAt("hold.secrets_revealed", "no earlier entry opened");
});

test.each([
  ["auditor", { role: "reviewer" }],
  ["reviewer", { email: "someone.else@example.test" }],
])("a decision by a member who joined as %s, while their row had %j", async (role, borrowed) => {
  const member = await t.addMember(role);
  await setMember(member, borrowed);
  await decide(member, hold, "approve");
  await setMember(member, { role, email: member.email });
  await expectBrokenAt("hold.decided", "admin or reviewer");
});

test("an invitation made with a borrowed role", async () => {
  const member = await t.addMember("auditor");
  await setMember(member, { role: "admin" });
  await member.post("/api/v1/invitations", { email: "friend@example.test", role: "reviewer" });
  await setMember(member, { role: "auditor" });
  await expectBrokenAt("invitation.created", "as an admin");
});

test("an invitation accepted in another role than it was made for", async () => {
  const { token } = (
    await t.admin.post("/api/v1/invitations", { email: "new@example.test", role: "auditor" })
  ).body;
  await tamper(t, "UPDATE invitation SET role = 'reviewer'");
  await t.anyone.post("/api/v1/invitations/accept", { token, password: PASSWORD });
  await tamper(t, "UPDATE invitation SET role = 'auditor'");
  await expectBrokenAt("member.joined", "no open invitation");
});

test("but not a decision by a reviewer who joined a page earlier, and was removed later", async () => {
  const member = await t.addMember("reviewer");
  await t.portal.log.commit(async (commit) => Array.from({ length: 500 }, () => mark(commit)));
  expect((await decide(member, hold, "approve")).status).toBe(200);
  expect((await t.admin.post(`/api/v1/members/${member.id}/remove`)).status).toBe(200);
  expect(await result()).toMatchObject({ status: "intact" });
});
