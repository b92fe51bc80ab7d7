import { PORTAL } from "@/lib/core/protocol/entries";
import { now } from "@/lib/portal/db/clock";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Hold, Prisma } from "@/prisma/generated/client";
import { appendToHold, changeHolds } from "./change-hold";
import { remindersOf, termsOf } from "./project-hold";

const HOLDS_A_COMMIT = 200;

/**
 * Logs the reminders that are due, which notifications then follow like any entry. The rows are
 * read again under the log's lock, so it needs no lease.
 */
export async function remindHolds({ db, orgId, log }: Portal): Promise<void> {
  const dueAt = (time: bigint): Prisma.HoldWhereInput => ({
    orgId,
    status: "pending",
    expiresAt: { gt: time },
    remindAt: { lte: time },
  });
  if (!(await db.hold.findFirst({ where: dueAt(now()), select: { id: true } }))) return;
  await log.commit(async (commit) => {
    const due = await commit.db.hold.findMany({
      where: dueAt(commit.time),
      orderBy: { openedIndex: "asc" },
      take: HOLDS_A_COMMIT,
    });
    await changeHolds(commit, due, () => due.forEach((hold) => remind(commit, hold)));
  }, HOLDS_A_COMMIT);
}

/** All that came due since the last one become one entry. */
function remind(commit: Commit, hold: Hold): void {
  const due = remindersOf(termsOf(hold).rules, hold.openedAt).filter(
    ({ dueAt }) => dueAt >= (hold.remindAt ?? 0n) && dueAt <= commit.time,
  );
  appendToHold(commit, hold, "hold.reminded", PORTAL, {
    first_audience: due.some(({ teams, channels }) => teams.length + channels.length === 0),
    teams: [...new Set(due.flatMap(({ teams }) => teams))],
    channels: [...new Set(due.flatMap(({ channels }) => channels))],
  });
}
