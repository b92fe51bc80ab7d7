import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { changeHolds, expireIfDue } from "./change-hold";

const HOLDS_A_COMMIT = 200;

/**
 * Records what has run out. It needs no lease: the rows are read again under the log's lock, so two
 * servers cannot both expire one.
 */
export async function expireHolds(portal: Portal): Promise<void> {
  const { db, orgId, log } = portal;
  if (
    !(await db.hold.findFirst({
      where: { orgId, status: "pending", expiresAt: { lte: now() } },
      select: { id: true },
    }))
  ) {
    return;
  }
  let expired: number;
  do {
    expired = await log.commit(async (commit) => {
      const due = await commit.db.hold.findMany({
        where: { orgId, status: "pending", expiresAt: { lte: commit.time } },
        orderBy: [{ expiresAt: "asc" }, { openedIndex: "asc" }],
        take: HOLDS_A_COMMIT,
      });
      await changeHolds(commit, due, () => due.forEach((hold) => expireIfDue(commit, hold)));
      return due.length;
    }, HOLDS_A_COMMIT);
  } while (expired === HOLDS_A_COMMIT);
}
