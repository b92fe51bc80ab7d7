import { Refusal } from "@/lib/core/base/errors";
import { memberRef, SINGLE_SIGN_ON, userActor } from "@/lib/core/protocol/entries";
import type { Role } from "@/lib/core/protocol/permissions";
import type { SsoFailure } from "@/lib/core/protocol/sso";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Member } from "@/prisma/generated/client";
import { revokeApiTokens } from "./api-tokens";
import { changeRole, isLastAdmin, removeMember } from "./change-member";
import { unlinkChat } from "./chat-links";
import { withdrawInvitations } from "./invitations";
import { addMember } from "./members";
import { type Admission, type Arrival, planSsoSignIn, type SsoPlan } from "./plan-sso-sign-in";
import { readSso } from "./read-sso";
import { startSession, type ClientInfo } from "./sessions";
import { isSameTeams, setTeams } from "./teams";

export interface SsoSignIn extends Arrival {
  clientInfo: ClientInfo;
  /**
   * Ends the agents that a member may not have in their new role, or with none. It runs in the same
   * commit.
   */
  endAgents(
    commit: Commit,
    member: { id: string; email: string },
    role: Role | null,
  ): Promise<void>;
}

type SignInResult = { member: string; hasMappedRole: boolean } | { failure: SsoFailure };

export async function signInWithSso(
  portal: Portal,
  signIn: SsoSignIn,
): Promise<{ session: string } | { failure: SsoFailure }> {
  // Read across two moments, a link that their other tab has just made would pass for another's.
  const plan = await portal.log.snapshot((reader) => planSsoSignIn(reader, signIn));
  // Ending sessions needs no entry, so it happens even while the log refuses to append.
  if (plan.kind === "shut_out") {
    await portal.db.session.deleteMany({ where: { memberId: plan.member.id } });
  }
  const outcome = outcomeWithoutChange(plan) ?? (await commitChanges(portal, signIn));
  if ("failure" in outcome) return outcome;
  if (outcome.hasMappedRole) {
    await portal.db.member.updateMany({
      where: { id: outcome.member, ssoGaveRole: false },
      data: { ssoGaveRole: true },
    });
  }
  return { session: await startSession(portal, outcome.member, signIn.clientInfo, "sso") };
}

function outcomeWithoutChange(plan: SsoPlan): SignInResult | null {
  if (plan.kind === "refuse") return { failure: plan.failure };
  const isUnchanged =
    plan.kind === "linked" &&
    plan.role === plan.member.role &&
    isSameTeams(plan.teams, plan.member.teams);
  return isUnchanged ? { member: plan.member.id, hasMappedRole: plan.hasMappedRole } : null;
}

async function commitChanges(portal: Portal, signIn: SsoSignIn): Promise<SignInResult> {
  try {
    return await portal.log.commit(async (commit): Promise<SignInResult> => {
      // This refuses if the settings cannot be proved, so that no member is changed by them.
      await readSso(commit);
      const plan = await planSsoSignIn(commit, signIn);
      if (plan.kind === "refuse") return { failure: plan.failure };
      if (plan.kind !== "shut_out") {
        return { member: await admit(commit, plan, signIn), hasMappedRole: plan.hasMappedRole };
      }
      await shutOut(commit, plan.member, signIn);
      return { failure: "sso_lost_role" };
    });
  } catch (error) {
    if (
      error instanceof Refusal &&
      (error.code === "log_unverified" || error.code === "clock_skew")
    ) {
      return { failure: "sso_not_recorded" };
    }
    throw error;
  }
}

/** Returns the member's id. */
async function admit(
  commit: Commit,
  plan: Admission,
  { identity: { issuer, subject }, linker, endAgents }: SsoSignIn,
): Promise<string> {
  const { db } = commit;
  if (plan.kind === "join" && plan.invitation !== null) {
    await db.invitation.update({ where: { id: plan.invitation }, data: { endedAt: commit.time } });
  }
  const member =
    plan.kind === "join"
      ? await addMember(
          commit,
          { email: plan.email, role: plan.joinsAs, passwordHash: null },
          { via: "sso", invitation: plan.invitation },
        )
      : plan.member;
  if (plan.kind !== "linked") {
    commit.append("member.sso_linked", linker === null ? SINGLE_SIGN_ON : userActor(member), {
      member: memberRef(member),
      issuer,
      subject,
    });
    await db.member.update({
      where: { id: member.id },
      data: { ssoIssuer: issuer, ssoSubject: subject, ssoGaveRole: plan.hasMappedRole },
    });
  }
  if (plan.role !== member.role) {
    await changeRole(commit, SINGLE_SIGN_ON, member.id, plan.role);
    await endAgents(commit, member, plan.role);
  }
  await setTeams(commit, SINGLE_SIGN_ON, member.id, plan.teams);
  return member.id;
}

/**
 * Removes a member whose groups no longer give a role. Otherwise their password, passkeys and
 * earlier votes would still count. A group can bring them back.
 */
async function shutOut(commit: Commit, member: Member, { endAgents }: SsoSignIn): Promise<void> {
  if (!(await isLastAdmin(commit, member))) {
    const removed = await removeMember(commit, SINGLE_SIGN_ON, member.id);
    return endAgents(commit, removed, null);
  }
  // The last admin must stay a member, but loses what they handed out. An auditor may have no
  // agents.
  await revokeApiTokens(commit, SINGLE_SIGN_ON, { memberId: member.id }, "role_changed");
  await withdrawInvitations(commit, SINGLE_SIGN_ON, { createdBy: member.id }, "role_changed");
  await unlinkChat(commit, SINGLE_SIGN_ON, { id: member.id }, "role_changed");
  await endAgents(commit, member, "auditor");
}
