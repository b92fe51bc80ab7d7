import { Refusal } from "@/lib/core/base/errors";
import { DAY, formatTime, MINUTE } from "@/lib/core/base/time";
import { hashToken, tokenPrefixes } from "@/lib/core/crypto/tokens";
import { memberRef } from "@/lib/core/protocol/entries";
import { now } from "@/lib/portal/db/clock";
import { noteUse } from "@/lib/portal/db/note-use";
import type { Reader } from "@/lib/portal/db/platform";
import { Commit } from "@/lib/portal/log/commit";
import type { AgentCredential, Gate, Member } from "@/prisma/generated/client";
import { authenticateGate, prepareGateCheck } from "./authenticate-gate";
import { GateRefusal, revokedGateRefusal } from "./refusals";

/** Counted from the credential's last use. */
export const CREDENTIAL_LIFETIME = 30n * DAY;

/** Whoever asks the built-in engine. With a gate's token there is no agent, and so no requester. */
export interface Caller {
  gate: Gate;
  agent: { id: string; member: { id: string; email: string }; hasCalled: boolean } | null;
}

type Agent = AgentCredential & { gate: Gate; member: Member };

/** A call asks about an action. A check by `doctor`, or a report, is a use and no call. */
type Use = { isCall?: boolean };

export async function authenticateCaller(
  reader: Reader,
  token: string,
  use?: Use,
): Promise<Caller> {
  if (token.startsWith(tokenPrefixes.gate)) {
    return { gate: await authenticateGate(reader, token), agent: null };
  }
  if (!token.startsWith(tokenPrefixes.agent)) {
    throw new Refusal(
      "invalid_token",
      `This route takes a gate token or an agent credential, which start with ${tokenPrefixes.gate} and ${tokenPrefixes.agent}.`,
    );
  }
  const { id, gate, member, firstCallAt } = await authenticateAgent(reader, token, use);
  return { gate, agent: { id, member: memberRef(member), hasCalled: firstCallAt !== null } };
}

/** Authenticating counts as a use, which extends the credential's life if it can be noted. */
export async function authenticateAgent(
  reader: Reader,
  token: string,
  { isCall }: Use = {},
): Promise<Agent> {
  const { db, orgId } = reader;
  const agent = await db.agentCredential.findFirst({
    where: { orgId, tokenHash: hashToken(token) },
    include: { gate: true, member: true },
  });
  if (!agent) {
    throw new Refusal("invalid_token", "This agent credential is not known to this portal.");
  }
  const ended = whyEnded(agent);
  if (ended) throw ended;
  const time = now();
  if (agent.expiresAt <= time) {
    throw new GateRefusal(
      agent.gateId,
      "invalid_token",
      `This agent credential lapsed at ${formatTime(agent.expiresAt)}, 30 days after its last use. Connect the agent again.`,
    );
  }
  const notedAt = isCall ? agent.lastCallAt : agent.lastUsedAt;
  if ((notedAt ?? 0n) >= time - MINUTE) return agent;
  return {
    ...agent,
    ...(await noteUse(
      reader,
      db.agentCredential.update({
        where: { id: agent.id },
        data: {
          lastUsedAt: time,
          expiresAt: time + CREDENTIAL_LIFETIME,
          ...(isCall && { lastCallAt: time }),
        },
      }),
    )),
  };
}

/**
 * A credential may be revoked while its request waits. Revoking a gate, or removing a member,
 * revokes their agents too.
 */
export async function requireCallersCurrent(reader: Reader, callers: Caller[]): Promise<void> {
  callers.forEach(await prepareCallerCheck(reader, callers));
}

/** Reads once for all of `callers`, and returns the check that refuses any one of them. */
export async function prepareCallerCheck(
  reader: Reader,
  callers: Caller[],
): Promise<(caller: Caller) => void> {
  const gates = callers.flatMap(({ gate, agent }) => (agent ? [] : [gate]));
  const agents = [...new Set(callers.flatMap(({ agent }) => agent?.id ?? []))];
  const requireGateCurrent = await prepareGateCheck(reader, gates);
  const current =
    reader instanceof Commit
      ? await reader.cached("agents", async () => new Set<string>())
      : new Set<string>();
  const unchecked = agents.filter((id) => !current.has(id));
  const ended = new Map<string, GateRefusal | null>();
  if (unchecked.length > 0) {
    const unrevoked = await reader.db.agentCredential.findMany({
      where: { id: { in: unchecked }, revokedAt: null },
      select: { id: true },
    });
    for (const { id } of unrevoked) current.add(id);
  }
  const revokedIds = unchecked.filter((id) => !current.has(id));
  if (revokedIds.length > 0) {
    const revoked = await reader.db.agentCredential.findMany({
      where: { id: { in: revokedIds } },
      include: { gate: true, member: true },
    });
    for (const agent of revoked) ended.set(agent.id, whyEnded(agent));
  }
  return ({ gate, agent }) => {
    if (!agent) requireGateCurrent(gate);
    else if (!current.has(agent.id)) throw ended.get(agent.id) ?? disconnected(gate.id);
  };
}

/** Connecting again is no remedy once the gate or the member has gone. */
function whyEnded({ gate, member, revokedAt }: Agent): GateRefusal | null {
  if (gate.revokedAt !== null) return revokedGateRefusal(gate.id, gate.revokedAt);
  if (member.removedAt !== null) {
    return new GateRefusal(
      gate.id,
      "invalid_token",
      "This agent has been disconnected, because its member was removed from the portal.",
    );
  }
  return revokedAt === null ? null : disconnected(gate.id);
}

function disconnected(gateId: string): GateRefusal {
  return new GateRefusal(
    gateId,
    "invalid_token",
    "This agent has been disconnected. Connect it again from the Gates page.",
  );
}
