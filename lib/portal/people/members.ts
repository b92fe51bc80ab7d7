import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime } from "@/lib/core/base/time";
import {
  type Actor,
  type EntryData,
  memberRef,
  PORTAL,
  SINGLE_SIGN_ON,
  userActor,
} from "@/lib/core/protocol/entries";
import type { ListedMember, MemberItem } from "@/lib/core/protocol/people-api";
import type { Role } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Member } from "@/prisma/generated/client";
import { chatAccountOf } from "./chat-links";

/** Who adds a member. In any other way, people join by their own act. */
const JOINED_BY: Partial<Record<EntryData<"member.joined">["via"], Actor>> = {
  settings: PORTAL,
  sso: SINGLE_SIGN_ON,
};

export async function listMembers({ db, orgId }: Reader): Promise<ListedMember[]> {
  const members = await db.member.findMany({
    where: { orgId, removedAt: null },
    include: { passkeys: { where: { removedAt: null }, select: { id: true } } },
    orderBy: { email: "asc" },
  });
  return members.map((member) => ({
    ...memberItemOf(member),
    chat: chatAccountOf(member),
    sign_in: {
      password: member.passwordHash !== null,
      sso: member.ssoSubject !== null,
      passkeys: member.passkeys.length,
    },
  }));
}

export async function findMember({ db, orgId }: Reader, idOrEmail: string): Promise<Member> {
  const member = await db.member.findFirst({
    where: { orgId, removedAt: null, OR: [{ id: idOrEmail }, { email: idOrEmail.toLowerCase() }] },
  });
  if (!member) throw new Refusal("not_found", "There is no such member.");
  return member;
}

export async function refuseIfMember({ db, orgId }: Reader, email: string): Promise<void> {
  if (await db.member.findFirst({ where: { orgId, email, removedAt: null } })) {
    throw new Refusal("already_member", `${email} is already a member.`);
  }
}

export async function addMember(
  commit: Commit,
  { email, role, passwordHash }: { email: string; role: Role; passwordHash: string | null },
  how: Pick<EntryData<"member.joined">, "via" | "invitation">,
): Promise<MemberItem> {
  await refuseIfMember(commit, email);
  const member = { id: newId("member"), email };
  const actor = JOINED_BY[how.via] ?? userActor(member);
  const { time } = commit.append("member.joined", actor, {
    member: memberRef(member),
    role,
    ...how,
  });
  return memberItemOf(
    await commit.db.member.create({
      data: { ...member, orgId: commit.orgId, role, passwordHash, createdAt: time },
    }),
  );
}

export function memberItemOf({ id, email, role, teams, createdAt }: Member): MemberItem {
  return { id, email, role, teams, joined_at: formatTime(createdAt) };
}
