import { type Actor, type EndCause, memberRef, userActor } from "@/lib/core/protocol/entries";
import { type Person, type Role, roleMay } from "@/lib/core/protocol/permissions";
import type { Commit } from "@/lib/portal/log/commit";
import type { Prisma } from "@/prisma/generated/client";

/** Returns how many it withdrew. */
export async function withdrawRegistrationTokens(
  commit: Commit,
  by: Actor,
  which: Prisma.RegistrationTokenWhereInput,
  cause: EndCause,
): Promise<number> {
  const tokens = await commit.db.registrationToken.findMany({
    where: {
      orgId: commit.orgId,
      ...which,
      spentAt: null,
      withdrawnAt: null,
      expiresAt: { gt: commit.time },
    },
  });
  for (const { id, gateId } of tokens) {
    const { time } = commit.append("registration_token.withdrawn", by, {
      registration_token: id,
      gate: gateId,
      cause,
    });
    await commit.db.registrationToken.update({ where: { id }, data: { withdrawnAt: time } });
  }
  return tokens.length;
}

/** Returns how many it revoked. */
export async function revokeAgents(
  commit: Commit,
  by: Actor,
  which: Prisma.AgentCredentialWhereInput,
  cause: EndCause,
): Promise<number> {
  const agents = await commit.db.agentCredential.findMany({
    where: { orgId: commit.orgId, ...which, revokedAt: null },
    include: { member: true },
  });
  for (const { id, gateId, member, kind, machine } of agents) {
    const { time } = commit.append("agent.revoked", by, {
      agent: id,
      gate: gateId,
      member: memberRef(member),
      cause,
      ...(kind !== null && machine !== null && { claimed: { kind, machine } }),
    });
    await commit.db.agentCredential.update({ where: { id }, data: { revokedAt: time } });
  }
  if (agents.length > 0) commit.wake("revoked");
  return agents.length;
}

/** Ends what a member could no longer hand out or hold with their new role, or with none. */
export async function endAccessBeyondRole(
  commit: Commit,
  by: Person,
  memberId: string,
  role: Role | null,
): Promise<void> {
  const cause = role ? "role_changed" : "member_removed";
  if (!role || !roleMay(role, "manage_gates")) {
    await withdrawRegistrationTokens(
      commit,
      userActor(by),
      { createdBy: memberId, OR: [{ purpose: "gate" }, { memberId: { not: memberId } }] },
      cause,
    );
  }
  if (!role || !roleMay(role, "connect_own_agents")) {
    await withdrawRegistrationTokens(commit, userActor(by), { memberId }, cause);
    await revokeAgents(commit, userActor(by), { memberId }, cause);
  }
}
