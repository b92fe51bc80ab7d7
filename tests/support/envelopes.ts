// What a client of the built-in engine sends, written from the protocol.
import { Caller, unique } from "./callers";

export const BROAD = { reversibility: "irreversible", blast_radius: "broad" };
export const SYSTEMIC = { reversibility: "irreversible", blast_radius: "systemic" };

/**
 * A mild change in production, in a session of its own, unless `fields` say otherwise. Keys that it
 * does not know are axes.
 */
export function envelope({
  verb = "update",
  ability = "ops/task",
  environment = "production",
  ref,
  kind,
  count,
  session = unique("s"),
  agent,
  params = {},
  context = {},
  meta,
  ...axes
} = {}) {
  return {
    agent: { id: "agent:ops", on_behalf_of: null, session_id: session, ...agent },
    action: { namespace: "ops", verb, ability },
    target: { environment, ...(ref && { ref }), ...(kind && { kind }) },
    ...(count && { magnitude: { count } }),
    axes: {
      reversibility: "recoverable",
      blast_radius: "scoped",
      externality: "internal",
      ...axes,
    },
    ...{ params, context, approval: { present: false }, ...(meta && { meta }) },
  };
}

export function risky(fields = {}) {
  return envelope({
    verb: "delete",
    ...BROAD,
    params: { command: "rm -rf ./build", cwd: "/app" },
    ...fields,
  });
}

export async function connectAgent(gate, member) {
  const { token } = (await member.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  const { core_credential } = (
    await new Caller(gate.url, { Authorization: `Bearer ${token}` }).post("/api/v1/agent/connect")
  ).body;
  return new Caller(gate.url, { Authorization: `Bearer ${core_credential.token}` });
}
