import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime, type Micros } from "@/lib/core/base/time";
import { hashToken, mintToken } from "@/lib/core/crypto/tokens";
import type { MachineBody, MachineReply } from "@/lib/core/protocol/connect-api";
import { memberRef } from "@/lib/core/protocol/entries";
import type { ConnectReply, Hello, IntrospectReply } from "@/lib/core/protocol/gate-records";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { AgentCredential, Gate, Member, RegistrationToken } from "@/prisma/generated/client";
import { authenticateAgent, CREDENTIAL_LIFETIME } from "./authenticate-caller";
import { revokeAgents } from "./end-access";
import { openGateSecrets } from "./gate-secrets";
import { GateRefusal, revokedGateRefusal } from "./refusals";

type Registration = RegistrationToken & { gate: Gate; member: Member };

/** Spends a one-time token, and mints the agent's credential in the same commit. */
export function connectAgent(portal: Portal, token: string): Promise<ConnectReply> {
  return spendToken(portal, token, null, async (commit, registration) => {
    const { gate, purpose } = registration;
    const { credential, time } = await addAgent(commit, registration, null);
    const secrets = purpose === "gate" ? openGateSecrets(portal, gate) : null;
    return {
      ...whereToAsk(portal, gate),
      hello_url: `${portal.url}/api/v1/agent/hello`,
      introspect_url: `${portal.url}/api/v1/agent/introspect`,
      expires_at: formatTime(registration.expiresAt),
      portal_time: formatTime(time),
      core_credential: {
        token: credential,
        expires_at: formatTime(commit.time + CREDENTIAL_LIFETIME),
        gate_header: "X-Reeflex-Gate",
      },
      ...(secrets && {
        gate_token: secrets.gate_token,
        evidence_signing_key: secrets.evidence_signing_key,
      }),
    };
  });
}

/** Each agent gets a credential of its own, so that it can be revoked alone. */
export function connectMachine(
  portal: Portal,
  token: string,
  asked: MachineBody,
): Promise<MachineReply> {
  return spendToken(portal, token, asked, async (commit, registration) => {
    const credentials: MachineReply["credentials"] = [];
    for (const kind of asked.agents) {
      const { credential } = await addAgent(commit, registration, { kind, machine: asked.machine });
      credentials.push({ agent: kind, token: credential });
    }
    return { ...whereToAsk(portal, registration.gate), credentials };
  });
}

async function spendToken<Reply>(
  portal: Portal,
  token: string,
  asked: MachineBody | null,
  connect: (commit: Commit, registration: Registration) => Promise<Reply>,
): Promise<Reply> {
  // Checked first too, so that a stranger's request never takes the log's lock.
  requireConfirmed(await findUnspent(portal, token, now()), asked);
  return portal.log.commit(async (commit) => {
    const registration = await findUnspent(commit, token, commit.time);
    await commit.db.registrationToken.update({
      where: { id: registration.id },
      data: { spentAt: commit.time },
    });
    return connect(commit, registration);
  });
}

/** A code's token connects what the person was shown, and nothing else. */
function requireConfirmed(
  { gateId, machine, agents }: Registration,
  asked: MachineBody | null,
): void {
  if (machine === null) return;
  if (asked?.machine === machine && asked.agents.every((kind) => agents.includes(kind))) return;
  throw new GateRefusal(
    gateId,
    "invalid_token",
    "This one-time token is only for the machine and the agents whose code was confirmed.",
  );
}

async function addAgent(
  commit: Commit,
  { id: registrationId, gateId, member, purpose, machine }: Registration,
  claimed: { kind: string; machine: string } | null,
): Promise<{ credential: string; time: Micros }> {
  const id = newId("agent");
  const { token: credential, hash, stub } = mintToken("agent");
  const { time } = commit.append(
    "agent.connected",
    { type: "agent", id },
    {
      agent: id,
      gate: gateId,
      member: memberRef(member),
      registration_token: registrationId,
      // A named agent never gets the gate's secrets, whatever the token was made for.
      purpose: claimed ? "agent" : purpose,
      ...(claimed && { claimed }),
      ...(machine !== null && { by_code: true }),
    },
  );
  await commit.db.agentCredential.create({
    data: {
      id,
      orgId: commit.orgId,
      gateId,
      memberId: member.id,
      registrationId,
      tokenHash: hash,
      stub,
      createdAt: time,
      expiresAt: commit.time + CREDENTIAL_LIFETIME,
      ...claimed,
    },
  });
  return { credential, time };
}

function whereToAsk(portal: Portal, gate: Gate): Omit<MachineReply, "credentials"> {
  return {
    gate: { id: gate.id, name: gate.name, environment: gate.environment },
    core_url: gate.coreUrl ?? portal.url,
    portal_url: portal.url,
  };
}

/** An agent ends its own credential. */
export async function disconnectAgent(portal: Portal, token: string): Promise<void> {
  const { id } = await authenticateAgent(portal, token);
  await portal.log.commit((commit) =>
    revokeAgents(commit, { type: "agent", id }, { id }, "requested"),
  );
}

/** The agents that a spent token connected, for as long as the token would have lived. */
export async function agentsOfSpentToken(
  reader: Reader,
  token: string,
): Promise<AgentCredential[]> {
  const { id, gateId } = await findRegistration(reader, token, now());
  const agents = await reader.db.agentCredential.findMany({ where: { registrationId: id } });
  if (agents.length === 0) {
    throw new GateRefusal(
      gateId,
      "invalid_token",
      "This one-time token has not been spent yet: call /api/v1/agent/connect first.",
    );
  }
  const connected = agents.filter(({ revokedAt }) => revokedAt === null);
  if (connected.length === 0) {
    throw new GateRefusal(
      gateId,
      "invalid_token",
      "The agent that this token connected has been disconnected.",
    );
  }
  return connected;
}

export async function recordHello(
  { db }: Reader,
  agents: AgentCredential[],
  hello: Hello,
): Promise<{ recorded: true; hello_id: string }> {
  const agent = agents.find(({ kind }) => kind === null || kind === hello.agent_kind);
  if (!agent) {
    throw new Refusal(
      "invalid_request",
      "agent_kind must name an agent that this token connected.",
    );
  }
  await db.agentCredential.update({ where: { id: agent.id }, data: { hello } });
  return { recorded: true, hello_id: newId("hello") };
}

/**
 * A gate's own engine asks this whenever the agent calls it, so asking counts as a use. It refuses
 * one that does not work.
 */
export async function introspectCredential(
  reader: Reader,
  token: string,
): Promise<IntrospectReply> {
  const { gate, expiresAt } = await authenticateAgent(reader, token, { isCall: true });
  return {
    active: true,
    gate_id: gate.id,
    org_id: reader.orgId,
    environment: gate.environment,
    expires_at: formatTime(expiresAt),
  };
}

/** For a route that must turn a stranger away before it reads the body. */
export async function requireUnspent(reader: Reader, token: string): Promise<void> {
  await findUnspent(reader, token, now());
}

async function findUnspent(reader: Reader, token: string, time: Micros): Promise<Registration> {
  const registration = await findRegistration(reader, token, time);
  if (registration.spentAt !== null) {
    throw new GateRefusal(
      registration.gateId,
      "invalid_token",
      "This one-time token was already used. Make a new one on the Gates page.",
    );
  }
  return registration;
}

async function findRegistration(
  { db, orgId }: Reader,
  token: string,
  time: Micros,
): Promise<Registration> {
  const registration = await db.registrationToken.findFirst({
    where: { orgId, tokenHash: hashToken(token) },
    include: { gate: true, member: true },
  });
  if (!registration) {
    throw new Refusal(
      "invalid_token",
      "This is not a one-time token of this portal. Such a token starts with rfx_reg_.",
    );
  }
  const { gate, gateId, withdrawnAt, expiresAt } = registration;
  if (gate.revokedAt !== null) throw revokedGateRefusal(gateId, gate.revokedAt);
  if (withdrawnAt !== null) {
    throw new GateRefusal(gateId, "invalid_token", "This one-time token was withdrawn.");
  }
  if (expiresAt <= time) {
    throw new GateRefusal(
      gateId,
      "invalid_token",
      `This one-time token expired at ${formatTime(expiresAt)}. Make a new one on the Gates page.`,
    );
  }
  return registration;
}
