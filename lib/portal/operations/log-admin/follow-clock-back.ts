import { formatTime, type Micros } from "@/lib/core/base/time";
import { PORTAL } from "@/lib/core/protocol/entries";
import { withdrawRegistrationTokens } from "@/lib/portal/gates/end-access";
import { TOKEN_LIFETIME } from "@/lib/portal/gates/mint-registration-token";
import { changeHolds } from "@/lib/portal/holds/change-hold";
import { endHold } from "@/lib/portal/holds/end-holds";
import type { Commit } from "@/lib/portal/log/commit";
import { INVITATION_LIFETIME, withdrawInvitations } from "@/lib/portal/people/invitations";

/**
 * Logs that the clock was set back from `before`, and ends what that would revive or lengthen.
 * Nobody can tell which of the two readings was right, so a deadline must be ahead by both.
 */
export async function followClockBack(commit: Commit, before: Micros): Promise<void> {
  const { time } = commit;
  commit.append("log.clock_set_back", PORTAL, { from: formatTime(before), to: formatTime(time) });
  await endMistimedHolds(commit, before);
  const hadLapsed = { expiresAt: { lte: before } };
  const tokens = { OR: [hadLapsed, { expiresAt: { gt: time + TOKEN_LIFETIME } }] };
  await withdrawRegistrationTokens(commit, PORTAL, tokens, "clock");
  await commit.db.connectCode.deleteMany({ where: { orgId: commit.orgId } });
  const invitations = { OR: [hadLapsed, { expiresAt: { gt: time + INVITATION_LIFETIME } }] };
  await withdrawInvitations(commit, PORTAL, invitations, "clock");
}

async function endMistimedHolds(commit: Commit, before: Micros): Promise<void> {
  const { db, orgId, time } = commit;
  const isLive = [
    { status: "pending" as const },
    { status: "approved" as const, spentAt: null, voidAt: null },
  ];
  const isMistimed = [
    // Its deadline had already passed.
    { expiresAt: { lte: before } },
    // The portal counted its deadline from a time that is now in the future.
    { openedAt: { gt: time }, OR: [{ policy: { not: null } }, { taskId: { not: null } }] },
  ];
  const holds = await db.hold.findMany({
    where: { orgId, expiresAt: { gt: time }, AND: [{ OR: isLive }, { OR: isMistimed }] },
    orderBy: { openedIndex: "asc" },
  });
  await changeHolds(commit, holds, () => {
    for (const hold of holds) endHold(commit, hold, PORTAL, { cause: "clock", reason: null });
  });
}
