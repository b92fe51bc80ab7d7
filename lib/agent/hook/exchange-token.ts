import { membersOf } from "@/lib/agent/sdk/json";
import {
  ALLOW_BY_VARIABLE,
  isHttpAllowed,
  refusePlainHttp,
  type Transport,
} from "@/lib/agent/sdk/plain-http";
import { requestJson, strangeReply } from "@/lib/agent/sdk/request";
import { hashToken } from "@/lib/core/crypto/tokens";
import type { MachineBody } from "@/lib/core/protocol/connect-api";
import { type Credentials, faultyField } from "./credentials-file";

const REPLY_SECONDS = 15;

export const ALLOW_BY_FLAG = "run this again with --allow-http";

/** It is never retried, since the token works once. */
export async function exchangeToken(
  url: string,
  token: string,
  transport: Transport,
): Promise<Credentials> {
  refusePlainHttp(url, transport, ALLOW_BY_FLAG);
  const request = { token, body: "{}", seconds: REPLY_SECONDS };
  const reply = membersOf(await requestJson(`${url}/api/v1/agent/connect`, request));
  const secrets = {
    agent_credential: membersOf(reply.core_credential).token,
    gate_token: reply.gate_token,
    evidence_signing_key: reply.evidence_signing_key,
  };
  return credentialsOf({ url, token, transport }, reply, secrets);
}

/** Brings a credential for each agent, by its name, and never a gate's secrets. */
export async function exchangeForAgents(
  url: string,
  token: string,
  transport: Transport,
  asked: MachineBody,
): Promise<Map<string, Credentials>> {
  refusePlainHttp(url, transport, ALLOW_BY_FLAG);
  const request = { token, body: JSON.stringify(asked), seconds: REPLY_SECONDS };
  const reply = membersOf(await requestJson(`${url}/api/v1/agent/connect-machine`, request));
  const given = Array.isArray(reply.credentials) ? reply.credentials.map(membersOf) : [];
  return new Map(
    asked.agents.map((name) => {
      const agent_credential = given.find(({ agent }) => agent === name)?.token;
      return [name, credentialsOf({ url, token, transport }, reply, { agent_credential })];
    }),
  );
}

function credentialsOf(
  { url, token, transport }: { url: string; token: string; transport: Transport },
  { gate, core_url, portal_url }: Record<string, unknown>,
  secrets: Record<string, unknown>,
): Credentials {
  const credentials = {
    v: 1,
    url,
    portal_url,
    gate,
    // From a container the portal has another address than the one that it knows itself by.
    core_url: core_url === portal_url ? url : core_url,
    ...secrets,
    connected_with: hashToken(token),
  };
  if (faultyField(credentials)) throw strangeReply(url);
  return { ...(credentials as Credentials), ...(isHttpAllowed(transport) && { allow_http: true }) };
}

/** The portal logs it. */
export async function revokeCredential(credentials: Credentials): Promise<void> {
  const { url, agent_credential, allow_http } = credentials;
  refusePlainHttp(url, { allowHttp: allow_http }, ALLOW_BY_VARIABLE);
  await requestJson(`${url}/api/v1/agent/disconnect`, {
    token: agent_credential,
    body: "{}",
    seconds: REPLY_SECONDS,
  });
}
