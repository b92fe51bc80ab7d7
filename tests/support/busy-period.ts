// A period on a real portal with every kind of finding, outcome and envelope.
import { enrolPasskey } from "./authenticator";
import { exportBundle } from "./bundles";
import {
  evidenceOf,
  evidenceRecord,
  holdRecord,
  inSeconds,
  succeeded,
  withCommand,
} from "./callers";
import { ask, held, openHoldFor, policyFileOf } from "./engine";
import { envelope, risky, SYSTEMIC } from "./envelopes";
import { decide } from "./portal";
import { approveSigned } from "./team";

/** Returns the period's start. */
export async function liveThroughPeriod(t) {
  const post = (path, body, caller = t.admin) => succeeded(caller.post(`/api/v1${path}`, body));
  const gate = await t.addGate({ name: "Zahlungen 決済" });
  const open = async (command, fields = {}) => {
    const record = holdRecord({ ...(command && withCommand(command)), ...fields });
    return { record, ...(await t.openHold(gate, record)) };
  };
  const byPerson = {
    resolution: "approved",
    decided_by: { type: "human", id: "someone@example.test" },
  };

  const carried = await open("rm -rf /srv/cache");
  await decide(t.admin, await open(null), "approve");
  const earlier = await exportBundle(t.admin);

  const reviewer = await t.addMember("reviewer");
  await post("/finding-responses", {
    finding: JSON.parse(earlier.files["report.json"]).findings.find(({ count }) => count > 0)
      .first[0].id,
    response: "The gate now sends commands.",
  });
  await post(
    "/agent/connect",
    {},
    t.bearer((await post(`/gates/${gate.id}/registration-tokens`, {})).token),
  );
  await post("/me/tokens", { name: "Monthly export", scopes: ["read"] });
  await decide(reviewer, carried, "approve", '=1+1, "quoted"\nمرحبا 🙂');
  await gate.evidence(
    evidenceOf(carried.record, byPerson),
    evidenceOf(carried.record, byPerson, {
      decision_id: "second-use",
      envelope_hash: "cd".repeat(32),
    }),
  );
  await decide(t.admin, await open(null), "approve");

  const denied = await open("drop table users");
  await decide(t.admin, denied, "deny", "<b>No</b>");
  await gate.evidence(evidenceOf(denied.record, byPerson));
  await gate.evidence(
    evidenceOf((await open("kubectl delete ns shop")).record, {
      resolution: "approved",
      decided_by: { type: "agent", id: "agent:test" },
    }),
  );
  await gate.evidence(evidenceOf((await open("git push --force")).record, byPerson));
  await gate.withdraw({
    hold_id: (await open("psql postgres://app:not-a-real-password@db/shop")).hold_id,
  });
  await gate.holds(holdRecord({ expires_ts: inSeconds(-1) }));

  const repeated = evidenceRecord({ agent_id: "@agent" });
  await gate.evidence(
    repeated,
    evidenceRecord({ verdict: "deny", ...withCommand("mkfs /dev/sda") }),
    evidenceOf(holdRecord()),
  );
  await gate.evidence({ ...repeated, verdict: "deny" });
  await gate.evidence(
    evidenceRecord({ occurred_ts: inSeconds(-7200) }),
    evidenceRecord({ occurred_ts: inSeconds(900) }),
  );

  await post("/organisation", { name: "Example (test data)" });
  await post("/retention", { days: 30 });
  await post("/teams", { name: "security" });
  const second = await t.addMember("reviewer");
  for (const { id } of [reviewer, second]) {
    await post(`/members/${id}/teams`, { teams: ["security"] });
  }
  const rule = await post("/approval-rules", {
    name: "Two with passkeys",
    teams: ["security"],
    approvals: 2,
    require_passkey: true,
    exclude_requester: true,
  });
  const signed = await open("aws s3 rb s3://exports");
  await post(`/inbox/${signed.id}/comments`, { comment: "It is backed up." }, second);
  await approveSigned(reviewer, await enrolPasskey(reviewer), signed);
  await approveSigned(second, await enrolPasskey(second, { algorithm: "RS256" }), signed);
  await post(`/approval-rules/${rule.id}`, { name: "Scripts may", allow_api_token: true });
  await decide(
    t.bearer((await post("/me/tokens", { name: "Script", scopes: ["approve"] }, second)).token),
    await openHoldFor(t, gate, second),
    "approve",
  );
  await post("/erasures", {
    entry: (await open("mail someone@example.test")).opened_index,
    reason: "Personal data",
  });

  const spent = await held(t, gate);
  await decide(t.admin, spent, "approve");
  for (const sent of [
    spent.again,
    spent.again,
    envelope({ params: { amount: 12.5, currency: "EUR" } }),
    risky(SYSTEMIC),
  ]) {
    await ask(gate, sent);
  }
  await post("/policy", {
    policy: {
      ...(await policyFileOf(t)),
      rules: [
        {
          id: "staging_copy",
          effect: "allow",
          description: "Clearing the copy",
          when: 'target == "copy"',
        },
      ],
    },
    note: "Fewer holds",
  });
  await ask(gate, risky({ ref: "copy", params: {} }));
  await post(`/gates/${gate.id}/mode`, { mode: "observe", reason: "A trial" });
  await ask(gate, risky());
  await post(`/gates/${gate.id}/agent-session/stop`, { session: "one", reason: "It loops" });
  for (const path of ["/pause", "/resume"]) await post(path, { reason: "A drill" });

  await post(`/members/${reviewer.id}/role`, { role: "auditor" });
  await post(`/members/${reviewer.id}/remove`);
  await post(`/gates/${(await t.addGate()).id}/revoke`);
  await post("/log/acknowledge-restore", {
    reason: "Restored the whole machine",
    undetected: true,
  });
  await post("/log/rotate-key", { reason: "After the restore" });
  await open("terraform destroy");
  return earlier.item.to;
}
