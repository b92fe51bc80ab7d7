// Which Slack account decides as which member. Each has at most one of the other.
import { Refusal } from "@/lib/core/base/errors";
import type { ChatAccount, ChatIdentity } from "@/lib/core/protocol/chat-api";
import { type Actor, type EndCause, memberRef, userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Member } from "@/prisma/generated/client";

export function chatAccountOf({ chatWorkspace, chatUser, chatName }: Member): ChatAccount | null {
  if (chatWorkspace === null || chatUser === null) return null;
  return { workspace: chatWorkspace, user: chatUser, name: chatName ?? chatUser };
}

/** Null unless a member has linked that account, and the channel's app is in its workspace. */
export async function personOfChat(
  { db, orgId }: Reader,
  channelId: string,
  { workspace, user }: ChatIdentity,
): Promise<Person | null> {
  if (!(await db.chatConnection.findFirst({ where: { orgId, channelId, workspace } }))) return null;
  const member = await db.member.findFirst({
    where: { orgId, chatWorkspace: workspace, chatUser: user, removedAt: null },
  });
  if (!member) return null;
  const { id, email, role, teams } = member;
  const scopes = ["deny", "approve"];
  return { id, email, role, teams, via: { kind: "chat", id: channelId, scopes, workspace, user } };
}

export async function linkChat(
  commit: Commit,
  person: Person,
  { workspace, user, name }: ChatAccount,
): Promise<void> {
  const { db, orgId } = commit;
  const identity = { chatWorkspace: workspace, chatUser: user };
  if (await db.member.findFirst({ where: { orgId, ...identity, id: { not: person.id } } })) {
    throw new Refusal(
      "already_exists",
      "That Slack account is linked to another member. They or an admin must unlink it first.",
    );
  }
  const by = userActor(person);
  await unlinkChat(commit, by, { id: person.id }, "replaced");
  commit.append("member.chat_linked", by, { member: memberRef(person), workspace, user, name });
  await db.member.update({ where: { id: person.id }, data: { ...identity, chatName: name } });
}

/** With no id, every member's link ends. */
export async function unlinkChat(
  commit: Commit,
  by: Actor,
  which: { id?: string },
  cause: EndCause,
): Promise<void> {
  const where = { orgId: commit.orgId, ...which, chatUser: { not: null } };
  for (const member of await commit.db.member.findMany({ where })) {
    const account = chatAccountOf(member);
    if (!account) continue;
    commit.append("member.chat_unlinked", by, { member: memberRef(member), ...account, cause });
    await commit.db.member.update({
      where: { id: member.id },
      data: { chatWorkspace: null, chatUser: null, chatName: null },
    });
  }
}
