import { enrolPasskey } from "../../tests/support/authenticator";
import { whenBuilt } from "../../tests/support/bundles";
import {
  evidenceOf,
  evidenceRecord,
  holdRecord,
  inSeconds,
  TestGate,
  withCommand,
} from "../../tests/support/callers";
import { connectAgent, envelope, risky } from "../../tests/support/envelopes";
import { startProvider } from "../../tests/support/identity-provider";
import { startMailbox } from "../../tests/support/mailbox";
import { decide, expect, joinAs } from "./fixtures";

/**
 * Gives every page of a new portal something to show, some of it awkwardly long. Returns what the
 * pages' addresses need.
 */
export async function populate(admin) {
  async function post(path, body, caller = admin) {
    const reply = await caller.post(path.startsWith("/v1") ? path : `/api/v1${path}`, body);
    expect(reply.status, `${path}: ${reply.body.detail}`).toBeLessThan(300);
    return reply.body;
  }

  const teams = ["platform", "security"];
  for (const name of teams) await post("/teams", { name });
  const reviewer = await joinAs(admin, "reviewer");
  await post(`/members/${reviewer.id}/teams`, { teams });
  for (const person of [admin, reviewer]) await enrolPasskey(person);
  await post("/me/tokens", { name: "Monthly export", scopes: ["read", "export"] });
  const invitation = await post("/invitations", {
    email: "newcomer@example.test",
    role: "developer",
  });
  const provider = await startProvider(admin.url);
  await post("/sso", {
    ...provider.client,
    groups: [
      { group: "portal-admins", role: "admin" },
      { group: "site-reliability", role: "reviewer", teams },
    ],
  });
  await provider.close();
  const mailbox = await startMailbox();
  await post(`/channels/${(await post("/channels", mailbox.channel)).id}/test`);
  await mailbox.close();
  await post("/approval-rules", {
    name: "Two for payments",
    match: { verb: "transact" },
    approvals: 2,
    teams,
  });

  const gate = new TestGate(
    admin.url,
    await post("/gates", { name: "Build machines", environment: "production" }),
  );
  const agent = await connectAgent(gate, admin);
  const session = "s".repeat(200);
  await post(
    "/v1/decide",
    envelope({ session, externality: "outbound", params: { amount: 500, currency: "EUR" } }),
    agent,
  );
  await post("/v1/decide", risky({ session }), agent);
  const repeated = () => post("/v1/decide", risky({ session: "with a grant" }), agent);
  const [granting] = (await admin.get(`/api/v1/inbox?q=${(await repeated()).hold_id}`)).body.items;
  const { grant } = await post(`/inbox/${granting.id}/decision`, {
    decision: "approve",
    reason: "Checked",
    digest: granting.digest,
    grant: { minutes: 60 },
  });
  await repeated();
  const records = [
    holdRecord({
      ...withCommand("API_TOKEN=Zk82hQ0vLm4xT7 deploy \u200b--all"),
      expires_ts: inSeconds(3000),
      rule: "r".repeat(300),
    }),
    holdRecord(withCommand("mail someone@example.test")),
  ];
  await gate.holds(...records);
  const [pending, denied] = await Promise.all(
    records.map(
      async ({ hold_id }) => (await admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items[0],
    ),
  );
  await decide(admin, denied, "deny");
  await gate.evidence(
    evidenceOf(records[1], {
      resolution: "approved",
      decided_by: { type: "human", id: "someone" },
    }),
    evidenceRecord({ verdict: "deny" }),
  );
  await post("/erasures", { entry: denied.opened_index, reason: "Personal data" });
  await gate.push("/api/v1/holds", [], { key: "00".repeat(32) });
  const task = await post(
    "/tasks",
    { task: `Install ${"x".repeat(200)} and run the mi\u200bgration` },
    gate,
  );
  const report = await whenBuilt(
    admin,
    (await post("/attestations", { from: inSeconds(-3600), to: inSeconds(60) })).id,
  );
  await post(`/gates/${gate.id}/codes`, { enabled: true });
  return { gate, session, grant, pending, denied, task, report, invitation };
}
