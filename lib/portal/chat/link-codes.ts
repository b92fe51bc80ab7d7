// A link takes three steps. A session asks for a code, a Slack account sends it, and that same
// session confirms the account by name. So nothing that a member is sent can begin a link, and a
// code that someone else gets hold of links nothing by itself.
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { formatTime, MINUTE } from "@/lib/core/base/time";
import { hashToken } from "@/lib/core/crypto/tokens";
import type { ChatAccount, ChatCode, ChatIdentity, OwnChat } from "@/lib/core/protocol/chat-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import { slackApp } from "@/lib/portal/notify/channels/slack-app";
import { SLASH_COMMAND } from "@/lib/portal/notify/slack/manifest";
import { chatAccountOf, linkChat } from "@/lib/portal/people/chat-links";
import { findMember } from "@/lib/portal/people/members";

const LIFETIME = 10n * MINUTE;
/** Too many to guess, so wrong codes need no count. */
const CODE_BYTES = 10;

export async function readOwnChat(reader: Reader, person: Person): Promise<OwnChat> {
  const { db, orgId } = reader;
  return {
    available: (await db.channel.count({ where: { orgId, type: slackApp.type } })) > 0,
    linked: chatAccountOf(await findMember(reader, person.id)),
    claimed: await readClaim(reader, person),
  };
}

/** It replaces the session's earlier code. */
export async function newCode({ db, orgId }: Reader, { via }: Person): Promise<ChatCode> {
  const code = toHex(randomBytes(CODE_BYTES));
  const expiresAt = now() + LIFETIME;
  const data = { codeHash: hashToken(code), expiresAt, workspace: null, user: null, name: null };
  await db.chatCode.deleteMany({ where: { orgId, expiresAt: { lt: now() } } });
  await db.chatCode.upsert({
    where: { sessionId: via.id },
    create: { ...data, orgId, sessionId: via.id },
    update: data,
  });
  return { command: `${SLASH_COMMAND} link ${code}`, expires_at: formatTime(expiresAt) };
}

/** Returns the email of the member whose code it is. Only the first account to send it counts. */
export async function claimCode(
  { db, orgId }: Reader,
  code: string,
  account: ChatAccount,
): Promise<string | null> {
  const [claimed] = await db.chatCode.updateManyAndReturn({
    where: {
      orgId,
      codeHash: hashToken(code.toLowerCase()),
      expiresAt: { gt: now() },
      OR: [{ user: null }, { user: account.user, workspace: account.workspace }],
    },
    data: account,
  });
  if (!claimed) return null;
  const session = await db.session.findFirst({
    where: { orgId, id: claimed.sessionId },
    include: { member: true },
  });
  return session?.member.email ?? null;
}

/** `seen` is the account that the member was shown. */
export async function confirmLink(
  commit: Commit,
  person: Person,
  seen: ChatIdentity,
): Promise<void> {
  const claim = await readClaim(commit, person);
  if (claim?.workspace !== seen.workspace || claim.user !== seen.user) {
    throw new Refusal(
      "not_found",
      "That Slack account has not sent this session's code, or the code has expired. Begin again.",
    );
  }
  await linkChat(commit, person, claim);
  await commit.db.chatCode.deleteMany({ where: { sessionId: person.via.id } });
}

async function readClaim({ db, orgId }: Reader, { via }: Person): Promise<ChatAccount | null> {
  const code = await db.chatCode.findFirst({
    where: { orgId, sessionId: via.id, expiresAt: { gt: now() } },
  });
  if (!code?.workspace || !code.user) return null;
  return { workspace: code.workspace, user: code.user, name: code.name ?? code.user };
}
