// What simulated gates send.
import { TestGate } from "../../tests/support/callers";
import { bearer, randomId, signed } from "./load";

const HASH = "ab".repeat(32);

export async function addGate(admin, url, name = "Simulated gate", settings = {}) {
  return new TestGate(url, (await admin.post("/api/v1/gates", { name, ...settings })).body);
}

export function evidenceRequest(gate, count) {
  const time = new Date().toISOString();
  const ids = Array.from({ length: count }, randomId);
  const record = (id, position) =>
    `{"action":{"target_environment":"production","target_system":"openhands","verb":"execute"},"agent_id":"agent:simulated/worker-${position % 8}","decision_id":"${id}",` +
    `"envelope_hash":"${HASH}","magnitude":{"count":1},"occurred_ts":"${time}","rule":"reeflex.policy/default_allow","verdict":"allow"}`;
  return { ids, ...signed(gate, "/api/v1/evidence", `[${ids.map(record).join(",")}]`) };
}

/** A write that counts towards its session's budgets, with a command and a nonce. */
export function decideRequest(token, session, { isRisky = false } = {}) {
  const [verb, reversibility, blast_radius] = isRisky
    ? ["delete", "irreversible", "broad"]
    : ["update", "recoverable", "single"];
  const envelope = {
    agent: { id: "agent:simulated", session_id: session },
    action: { namespace: "shell", verb, ability: "shell/terminal" },
    target: { environment: "production" },
    magnitude: { count: 1 },
    axes: { reversibility, blast_radius, externality: "internal" },
    params: { command: isRisky ? "rm -rf /srv/exports/old" : "git commit -am 'Raise the limit'" },
    context: { cwd: "/srv/shop" },
    meta: { nonce: randomId() },
  };
  return { path: "/v1/decide", headers: bearer(token), body: JSON.stringify(envelope) };
}

/**
 * It throws unless the portal's own check of every entry and table passes. Returns the log's size.
 */
export async function requireIntact(admin) {
  const result = JSON.parse((await admin.get("/api/v1/log/check")).body.trim().split("\n").at(-1));
  if (result.status !== "intact") {
    throw new Error(`The log does not verify: ${JSON.stringify(result)}`);
  }
  return result.size;
}

export function requireOk({ status, text, body }) {
  if (status < 200 || status > 299) {
    throw new Error(`A request was answered ${status}: ${text ?? JSON.stringify(body)}`);
  }
}
