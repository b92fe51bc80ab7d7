import { formatTime, type Micros } from "@/lib/base/time";
import type { Commit } from "@/lib/evidence/commit";
import { PORTAL } from "@/lib/protocol/entries";
import { changeHolds } from "./change-hold";
import { endHold } from "./end-holds";

/**
 * Logs that the clock was set back from `before`, and ends the holds that this would lengthen.
 * Nobody can tell which of the two readings was right, so a hold must be in time by both.
 */
export async function followClockBack(commit: Commit, before: Micros): Promise<void> {
  const { db, orgId, time } = commit;
  commit.append("log.clock_set_back", PORTAL, { from: formatTime(before), to: formatTime(time) });
  const isLive = [
    { status: "pending" as const },
    { status: "approved" as const, spentAt: null, voidAt: null },
  ];
  const isLengthened = [
    // Its deadline had already passed.
    { expiresAt: { lte: before } },
    // The portal counted its deadline from a time that is now in the future.
    { openedAt: { gt: time }, OR: [{ policy: { not: null } }, { taskId: { not: null } }] },
  ];
  const holds = await db.hold.findMany({
    where: { orgId, expiresAt: { gt: time }, AND: [{ OR: isLive }, { OR: isLengthened }] },
    orderBy: { openedIndex: "asc" },
  });
  await changeHolds(commit, holds, () => {
    for (const hold of holds) endHold(commit, hold, PORTAL, { cause: "clock", reason: null });
  });
}
