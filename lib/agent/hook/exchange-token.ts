import { membersOf } from "@/lib/agent/sdk/json";
import {
  ALLOW_BY_VARIABLE,
  isHttpAllowed,
  refusePlainHttp,
  type Transport,
} from "@/lib/agent/sdk/plain-http";
import { requestJson, strangeReply } from "@/lib/agent/sdk/request";
import { hashToken } from "@/lib/core/crypto/tokens";
import { type Credentials, faultyField } from "./credentials-file";

const REPLY_SECONDS = 15;

/** It is never retried, since the token works once. */
export async function exchangeToken(
  url: string,
  token: string,
  transport: Transport,
): Promise<Credentials> {
  refusePlainHttp(url, transport, "run this again with --allow-http");
  const { gate, core_url, portal_url, core_credential, gate_token, evidence_signing_key } =
    membersOf(
      await requestJson(`${url}/api/v1/agent/connect`, {
        token,
        body: "{}",
        seconds: REPLY_SECONDS,
      }),
    );
  // From a container the portal has another address than the one that it knows itself by.
  const engine = core_url === portal_url ? url : core_url;
  const credentials = {
    v: 1,
    url,
    portal_url,
    gate,
    core_url: engine,
    agent_credential: membersOf(core_credential).token,
    gate_token,
    evidence_signing_key,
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
