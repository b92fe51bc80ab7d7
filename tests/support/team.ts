// Sets up rules, teams and signed decisions on a test portal.
import { expect, onTestFinished } from "vitest";
import { unique } from "./callers";

/** A rule about `gate` alone, which is removed after the test. */
export async function addRule(t, gate, { match, ...rule } = {}) {
  const { status, body } = await t.admin.post("/api/v1/approval-rules", {
    name: unique("rule"),
    match: { gate: gate.id, ...match },
    ...rule,
  });
  expect(status, body.detail).toBe(201);
  onTestFinished(() =>
    t.admin.post(`/api/v1/approval-rules/${body.id}/remove`).then(
      () => {},
      () => {},
    ),
  );
  return body;
}

export async function addTeam(t, ...members) {
  const name = unique("team");
  expect((await t.admin.post("/api/v1/teams", { name })).status).toBe(201);
  for (const member of members) await setTeams(t, member, [...(member.teams ?? []), name]);
  return name;
}

export async function setTeams(t, member, teams) {
  expect((await t.admin.post(`/api/v1/members/${member.id}/teams`, { teams })).status).toBe(200);
  member.teams = teams;
}

/** The `passkey` of a decision's body. */
export async function signDecision(
  person,
  passkey,
  holds,
  { decision = "approve", reason = "Checked" } = {},
  overrides,
) {
  const { nonce, challenge } = (
    await person.post("/api/v1/inbox-decisions/challenge", {
      decision,
      reason,
      digests: holds.map(({ digest }) => digest),
    })
  ).body;
  return { nonce, ...passkey.sign(challenge, overrides) };
}

export async function approveSigned(person, passkey, hold) {
  return person.post(`/api/v1/inbox/${hold.id}/decision`, {
    decision: "approve",
    reason: "Checked",
    digest: hold.digest,
    passkey: await signDecision(person, passkey, [hold]),
  });
}
