import { formatOptionalTime, formatTime } from "@/lib/core/base/time";
import { type Actor, type EndCause, memberRef } from "@/lib/core/protocol/entries";
import type { PasskeyItem } from "@/lib/core/protocol/people-api";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Passkey } from "@/prisma/generated/client";

export async function listPasskeys(
  { db, orgId }: Reader,
  memberId: string,
): Promise<PasskeyItem[]> {
  return (
    await db.passkey.findMany({
      where: { orgId, memberId, removedAt: null },
      orderBy: { createdAt: "desc" },
    })
  ).map(passkeyItemOf);
}

/**
 * Returns how many it removed. A lost device may be signed in, so the member's passkey sessions end
 * too, but for `keptSession`.
 */
export async function removePasskeys(
  commit: Commit,
  by: Actor,
  which: { memberId: string; id?: string },
  cause: EndCause,
  keptSession: string = "",
): Promise<number> {
  const passkeys = await commit.db.passkey.findMany({
    where: { orgId: commit.orgId, ...which, removedAt: null },
    include: { member: true },
    orderBy: { createdAt: "asc" },
  });
  for (const { id, name, credential, member } of passkeys) {
    const { time } = commit.append("passkey.removed", by, {
      passkey: id,
      member: memberRef(member),
      name,
      credential,
      cause,
    });
    await commit.db.passkey.update({ where: { id }, data: { removedAt: time } });
  }
  if (passkeys.length > 0) {
    await commit.db.session.deleteMany({
      where: { memberId: which.memberId, method: "passkey_sign_in", id: { not: keptSession } },
    });
  }
  return passkeys.length;
}

export function passkeyItemOf({ id, name, createdAt, lastUsedAt }: Passkey): PasskeyItem {
  return {
    id,
    name,
    created_at: formatTime(createdAt),
    last_used_at: formatOptionalTime(lastUsedAt),
  };
}
