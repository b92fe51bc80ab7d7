// The rarer things that admins and gates do, so that each type of entry is stored.
import { randomUUID } from "node:crypto";
import { hashPassword } from "@/lib/portal/people/passwords";
import { resetPassword } from "@/lib/portal/people/reset-password";
import { finishSso } from "@/lib/portal/http/sso-provider";
import { evidenceOf, holdRecord, succeeded, withCommand } from "../callers";
import { held } from "../engine";
import { connectAgent } from "../envelopes";
import { decide, PASSWORD } from "../portal";

/** Single sign-on stays set up with `provider`, and is not required. */
export async function liveWithAdmin(t, provider) {
  const post = (path, body, caller = t.admin) => succeeded(caller.post(`/api/v1${path}`, body));
  await changeSettings(t, post);
  await changePeople(t, post, provider);
  await changeGate(t, post);
}

async function changeSettings(t, post) {
  const phrases = { blocked: ["project nightjar"], needs_review: [] };
  const headers = { "Idempotency-Key": randomUUID() };
  await succeeded(t.admin.post("/api/v1/task-settings/phrases", phrases, { headers }));
  for (const time_zone of ["Europe/Berlin", null]) {
    await post("/attestation-schedule", { time_zone });
  }
  const rule = await post("/approval-rules", { name: "Passing" });
  await post(`/approval-rules/${rule.id}/remove`);
  await post(`/channels/${(await post("/channels", { type: "push" })).id}/remove`);
  for (const path of ["/teams", "/teams/remove"]) await post(path, { name: "passing" });
}

async function changePeople(t, post, provider) {
  const invitation = await post("/invitations", { email: "late@example.test", role: "auditor" });
  await post(`/invitations/${invitation.id}/withdraw`);

  const member = await t.addMember("auditor");
  const token = await post("/me/tokens", { name: "Passing", scopes: ["read"] }, member);
  await post(`/me/tokens/${token.id}/revoke`, {}, member);
  const passwords = { current_password: PASSWORD, new_password: "another long password" };
  await post("/me/password", passwords, member);
  const hash = await hashPassword(PASSWORD, t.portal.settings.passwordCost);
  await t.portal.log.commit((commit) => resetPassword(commit, member.email, hash));

  const sso = { ...provider.client, groups: [{ group: "audit", role: "auditor" }] };
  await post("/sso", sso);
  await post("/sso/remove");
  await post("/sso", sso);
  await finishSso(
    t.portal,
    {
      issuer: provider.issuer,
      subject: "sub-1",
      email: "sso@example.test",
      isVerified: true,
      groups: ["audit"],
    },
    { address: "127.0.0.1", userAgent: "test" },
  );
}

async function changeGate(t, post) {
  const gate = await t.addGate({ name: "Passing" });
  const record = holdRecord(withCommand("psql postgres://app:not-a-real-password@db/crm"));
  const hold = await t.openHold(gate, record);
  await post(`/inbox/${hold.id}/reveal`);
  await gate.evidence(evidenceOf(record));
  await succeeded(decide(t.admin, hold, "deny"));
  await succeeded(gate.push("/api/v1/holds/acks", { hold_id: hold.hold_id, outcome: "applied" }));
  const decided_by = { type: "human", id: "someone@example.test" };
  await gate.evidence(evidenceOf(record, { resolution: "rejected", decided_by }));

  // A pause voids an approval that is not spent yet.
  await succeeded(decide(t.admin, await held(t, await connectAgent(gate, t.admin)), "approve"));
  for (const path of ["/pause", "/resume"]) await post(path, { gate: gate.id, reason: "A drill" });

  const unspent = await post(`/gates/${gate.id}/registration-tokens`);
  await post(`/registration-tokens/${unspent.id}/withdraw`);
  const { agents } = await succeeded(t.admin.get(`/api/v1/gates/${gate.id}`));
  await post(`/agents/${agents[0].id}/revoke`);
  await post(`/gates/${gate.id}/rotate`);
}
