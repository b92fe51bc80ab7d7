import { Refusal } from "@/lib/core/base/errors";
import { type Actor, memberRef, userActor } from "@/lib/core/protocol/entries";
import type { MemberItem } from "@/lib/core/protocol/people-api";
import type { Person, Role } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Member } from "@/prisma/generated/client";
import { revokeApiTokens } from "./api-tokens";
import { unlinkChat } from "./chat-links";
import { withdrawInvitations } from "./invitations";
import { findMember, memberItemOf } from "./members";
import { removePasskeys } from "./passkeys";

export async function changeRole(
  commit: Commit,
  by: Actor,
  id: string,
  role: Role,
): Promise<MemberItem> {
  const member = await findMember(commit, id);
  if (member.role === role) return memberItemOf(member);
  await keepAnAdmin(commit, member);
  commit.append("member.role_changed", by, {
    member: memberRef(member),
    from: member.role,
    to: role,
  });
  // A former admin must not come back through a link that they made.
  await withdrawInvitations(commit, by, { createdBy: member.id }, "role_changed");
  return memberItemOf(await commit.db.member.update({ where: { id: member.id }, data: { role } }));
}

export async function removeMember(commit: Commit, by: Actor, id: string): Promise<MemberItem> {
  const member = await findMember(commit, id);
  await keepAnAdmin(commit, member);
  const { time } = commit.append("member.removed", by, {
    member: memberRef(member),
    role: member.role,
  });
  await commit.db.session.deleteMany({ where: { memberId: member.id } });
  await revokeApiTokens(commit, by, { memberId: member.id }, "member_removed");
  await withdrawInvitations(commit, by, { createdBy: member.id }, "member_removed");
  await removePasskeys(commit, by, { memberId: member.id }, "member_removed");
  await unlinkChat(commit, by, { id: member.id }, "member_removed");
  return memberItemOf(
    await commit.db.member.update({
      where: { id: member.id },
      data: { removedAt: time, passwordHash: null },
    }),
  );
}

/**
 * Ends every other session, since a changed password often means that someone else knew the old
 * one.
 */
export async function setPassword(
  commit: Commit,
  person: Person,
  passwordHash: string,
): Promise<void> {
  commit.append("member.password_changed", userActor(person), { member: memberRef(person) });
  await commit.db.member.update({ where: { id: person.id }, data: { passwordHash } });
  await commit.db.session.deleteMany({
    where: { memberId: person.id, id: { not: person.via.id } },
  });
}

export async function isLastAdmin({ db, orgId }: Reader, { role }: Member): Promise<boolean> {
  return (
    role === "admin" &&
    (await db.member.count({ where: { orgId, role: "admin", removedAt: null } })) <= 1
  );
}

async function keepAnAdmin(commit: Commit, leaving: Member): Promise<void> {
  if (await isLastAdmin(commit, leaving)) {
    throw new Refusal(
      "last_admin",
      `${leaving.email} is the last admin. Make someone else an admin first.`,
    );
  }
}
