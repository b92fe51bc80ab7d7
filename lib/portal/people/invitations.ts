import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { DAY, formatTime, type Micros } from "@/lib/core/base/time";
import { hashToken, mintToken } from "@/lib/core/crypto/tokens";
import { type Actor, type EndCause, userActor } from "@/lib/core/protocol/entries";
import type { InvitationItem, MemberItem, NewInvitation } from "@/lib/core/protocol/people-api";
import type { Person, Role } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Invitation, Prisma } from "@/prisma/generated/client";
import { addMember, refuseIfMember } from "./members";
import { hashPassword } from "./passwords";
import { refuseIfSsoRequired } from "./read-sso";

export const INVITATION_LIFETIME = 7n * DAY;

export async function createInvitation(
  commit: Commit,
  by: Person,
  { email, role }: { email: string; role: Role },
): Promise<NewInvitation> {
  await refuseIfMember(commit, email);
  await withdrawInvitations(commit, userActor(by), { email }, "replaced");
  const id = newId("invite");
  const { token, hash } = mintToken("invitation");
  const expiresAt = commit.time + INVITATION_LIFETIME;
  const expires_at = formatTime(expiresAt);
  const { time } = commit.append("invitation.created", userActor(by), {
    invitation: id,
    email,
    role,
    expires_at,
  });
  await commit.db.invitation.create({
    data: {
      id,
      orgId: commit.orgId,
      email,
      role,
      tokenHash: hash,
      createdBy: by.id,
      createdAt: time,
      expiresAt,
    },
  });
  // A fragment is never sent to a server, so the token stays out of proxies' logs.
  return { id, token, url: `${commit.platform.url}/invite#${token}`, expires_at };
}

export async function listInvitations({ db, orgId }: Reader): Promise<InvitationItem[]> {
  return (
    await db.invitation.findMany({
      where: { orgId, endedAt: null, expiresAt: { gt: now() } },
      orderBy: { createdAt: "desc" },
    })
  ).map(itemOf);
}

/** Says what the link is for, and uses nothing up. */
export async function lookUpInvitation(
  reader: Reader,
  token: string,
  time: Micros = now(),
): Promise<InvitationItem> {
  const invitation = await reader.db.invitation.findFirst({
    where: { orgId: reader.orgId, tokenHash: hashToken(token) },
  });
  if (!invitation) {
    throw new Refusal(
      "not_found",
      "This invitation link is not known here. Check that you copied all of it.",
    );
  }
  if (invitation.endedAt !== null) {
    throw new Refusal("link_ended", "This invitation was already used, or was withdrawn.");
  }
  if (invitation.expiresAt <= time) {
    throw new Refusal("link_ended", "This invitation has expired. Ask an admin for a new one.");
  }
  return itemOf(invitation);
}

export async function acceptInvitation(
  portal: Portal,
  token: string,
  password: string,
): Promise<MemberItem> {
  // The link is also checked before the slow hash, so that a stranger cannot cause one.
  await lookUpInvitation(portal, token);
  await refuseIfSsoRequired(portal);
  const passwordHash = await hashPassword(password, portal.settings.passwordCost);
  return portal.log.commit(async (commit) => {
    const { id, email, role } = await lookUpInvitation(commit, token, commit.time);
    await refuseIfSsoRequired(commit);
    await commit.db.invitation.update({ where: { id }, data: { endedAt: commit.time } });
    return addMember(commit, { email, role, passwordHash }, { via: "invitation", invitation: id });
  });
}

/** Returns how many it withdrew. */
export async function withdrawInvitations(
  commit: Commit,
  by: Actor,
  which: Prisma.InvitationWhereInput,
  cause: EndCause,
): Promise<number> {
  const open = await commit.db.invitation.findMany({
    where: { orgId: commit.orgId, ...which, endedAt: null, expiresAt: { gt: commit.time } },
  });
  for (const { id, email } of open) {
    const { time } = commit.append("invitation.withdrawn", by, { invitation: id, email, cause });
    await commit.db.invitation.update({ where: { id }, data: { endedAt: time } });
  }
  return open.length;
}

function itemOf({ id, email, role, expiresAt }: Invitation): InvitationItem {
  return { id, email, role, expires_at: formatTime(expiresAt) };
}
