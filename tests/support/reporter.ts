import { hashToken } from "@/lib/core/crypto/tokens";

/** A connected agent of the admin's, and the body in which it reports its hook's state. */
export async function addReporter(t, gate, machine) {
  const minted = await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`);
  const connected = await t
    .bearer(minted.body.token)
    .post("/api/v1/agent/connect-machine", { machine, agents: ["codex"] });
  const [{ token }] = connected.body.credentials;
  const client = { version: "0.0.1", build: "0".repeat(64) };
  const survey = (state) => ({
    source: "doctor",
    machine,
    client,
    hooks: [{ kind: "codex", state, credential_sha256: hashToken(token), client }],
    findings: [{ status: "note", detail: "A note." }],
  });
  return { token, survey };
}
