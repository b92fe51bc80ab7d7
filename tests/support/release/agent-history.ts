// What agents and their machines leave in the log: grants, denials, results, surveys and outages.
import { hashToken } from "@/lib/core/crypto/tokens";
import { inSeconds, succeeded } from "../callers";
import { ask, held, policyFileOf } from "../engine";
import { envelope, risky } from "../envelopes";
import { approveWithGrant, toolCalls } from "../grants";
import { decide } from "../portal";

const MACHINE = { machine: "bench", agents: ["claude-code"] };

/** Returns the agent's credential. Its hook is still lost at the end. */
export async function liveWithAgent(t) {
  const gate = await t.addGate({ name: "Workshop" });
  const credential = await connectByCode(t, gate);
  const agent = t.bearer(credential);
  await askAndReport(t, agent);
  await runUngoverned(t, gate, agent);
  for (const state of ["sound", "off", "sound", "removed"]) {
    const hooks = [
      { kind: "claude-code", state, credential_sha256: hashToken(credential) },
      { kind: "codex", state: "none" },
    ];
    const client = { version: "2.0.0", build: "0".repeat(64) };
    const survey = { source: "doctor", machine: MACHINE.machine, client, hooks };
    await succeeded(agent.post("/api/v1/agent/survey", survey));
  }
  return credential;
}

/**
 * Leaves what only a secret of the portal can find again. Returns the calls that each thing answers,
 * for as long as it lasts.
 */
export async function leaveStanding(t, credential) {
  const agent = t.bearer(credential);

  const calls = toolCalls();
  const grant = await giveGrant(t, agent, calls(), { minutes: 15, uses: 2 });
  await ask(agent, calls());

  const denied = removal("/srv/ledger", "denied");
  await succeeded(decide(t.admin, await held(t, agent, denied), "deny", "The auditors need it."));

  const keyed = risky({ session: "keyed", meta: { key: "release-17" } });
  await succeeded(decide(t.admin, await held(t, agent, keyed), "approve"));

  await ask(agent, sendTo("known.example.test"));
  return {
    credential,
    grant: grant.id,
    granted: calls(),
    denied,
    another_route: removal("/srv/ledger/2026", "denied"),
    keyed,
    to_known_host: sendTo("known.example.test"),
    to_new_host: sendTo("new.example.test"),
  };
}

const removal = (path, session) =>
  risky({ session, params: { command: `rm -r ${path}` }, meta: { remember_denials: true } });

const sendTo = (host) =>
  envelope({
    verb: "execute",
    ability: "ops/Bash",
    params: { command: `curl -d a https://${host}` },
  });

async function giveGrant(t, agent, sent, wish) {
  const hold = await held(t, agent, sent);
  const { grant } = await succeeded(approveWithGrant(t.admin, hold, wish));
  await ask(agent, hold.again);
  return grant;
}

async function connectByCode(t, gate) {
  const newCode = () => succeeded(t.anyone.post("/api/v1/connect-codes", MACHINE));
  await succeeded(t.admin.post(`/api/v1/gates/${gate.id}/codes`, { enabled: true }));
  await succeeded(t.admin.post("/api/v1/connect-codes/refuse", { code: (await newCode()).code }));
  const { code, token } = await newCode();
  await succeeded(t.admin.post("/api/v1/connect-codes/confirm", { code, gate: gate.id }));
  const connected = await succeeded(t.bearer(token).post("/api/v1/agent/connect-machine", MACHINE));
  return connected.credentials[0].token;
}

async function askAndReport(t, agent) {
  const post = (path, body) => succeeded(t.admin.post(`/api/v1${path}`, body));
  const report = (result) => succeeded(agent.post("/v1/results", result));

  const tools = [{ name: "ops/tidy", is: "destroys" }];
  await post("/policy", { policy: { ...(await policyFileOf(t)), tools } });
  const tidy = await held(t, agent, envelope({ ability: "ops/tidy" }));
  await succeeded(decide(t.admin, tidy, "approve"));
  await ask(agent, tidy.again);
  await post(`/inbox/${tidy.id}/needless`, { needless: true });
  await report({ hold_id: tidy.hold_id, status: "failed", exit_code: 2 });
  await report({ hold_id: tidy.hold_id, status: "succeeded", exit_code: 0 });

  const calls = toolCalls();
  const grant = await giveGrant(t, agent, calls(), { minutes: 15, uses: 3 });
  const { decision_id } = await ask(agent, calls());
  await report({ decision_id, status: "succeeded", envelope: calls() });
  await post(`/grants/${grant.id}/revoke`, { reason: "Enough" });

  const denied = await held(t, agent, removal("/srv/uploads", "lifted"));
  await succeeded(decide(t.admin, denied, "deny"));
  await report({ hold_id: denied.hold_id, status: "succeeded" });
  await post(`/inbox/${denied.id}/lift-denial`);
}

async function runUngoverned(t, gate, agent) {
  const mode = { fail_mode: "open", reason: "An upgrade" };
  await succeeded(t.admin.post(`/api/v1/gates/${gate.id}/fail-mode`, mode));
  const records = [envelope(), risky()].map((sent, position) => ({
    record_id: `record-${position}`,
    ran_at: inSeconds(0),
    fail_mode: "open",
    envelope: sent,
  }));
  await succeeded(agent.post("/v1/ungoverned", { records }));
}
