// A client that waits for its hold sends heartbeats, and the hold ends when they stop. The waiter
// table is not evidence: a change to it can only end a hold, or leave it to its deadline.
import { PORTAL } from "@/lib/core/protocol/entries";
import { valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { changeHolds } from "./change-hold";
import { endHold } from "./end-holds";

export const WAITER_CHECK_MS = 5000;
/** A minute, in which a waiter sends four heartbeats. */
export const SILENT_CHECKS = 12;
/** By then a heartbeat is overdue. */
const LATE_CHECKS = 4;
const HOLDS_A_COMMIT = 200;

interface Heard {
  hold: string;
  heartbeats: number;
  /** How many of this server's checks in a row have found no new heartbeat. */
  silentChecks: number;
}

export function promisesHeartbeats(envelope: ExactObject): boolean {
  return valueAt(envelope, "meta", "heartbeat") === true;
}

/** Call it in the commit that opens the holds, since a waiter may go before it has the reply. */
export async function expectHeartbeats({ db, orgId }: Commit, holds: string[]): Promise<void> {
  if (holds.length > 0) {
    await db.waiter.createMany({ data: holds.map((hold) => ({ orgId, hold })) });
  }
}

export async function noteHeartbeat({ db }: Reader, hold: string): Promise<void> {
  await db.waiter.updateMany({ where: { hold }, data: { heartbeats: { increment: 1 } } });
}

/**
 * Returns the check to run every `WAITER_CHECK_MS`. Silence is counted in checks and kept in
 * memory, so time in which the portal was stopped, frozen or failing never counts against a waiter,
 * and neither does a step of any clock. Every server counts, and sees the others' heartbeats.
 */
export function watchWaiters(portal: Portal): () => Promise<void> {
  let known = new Map<string, Heard>();
  return async () => {
    // If this check fails, heartbeats may be failing too, so every count starts again.
    const before = known;
    known = new Map();

    const waiters = (await readLiveWaiters(portal)).map(({ hold, heartbeats }): Heard => {
      const last = before.get(hold);
      const silentChecks = last?.heartbeats === heartbeats ? last.silentChecks + 1 : 0;
      return { hold, heartbeats, silentChecks };
    });
    await requireWritable(
      portal,
      waiters.find(({ silentChecks }) => silentChecks >= LATE_CHECKS),
    );
    const silent = waiters.filter(({ silentChecks }) => silentChecks >= SILENT_CHECKS);
    for (let start = 0; start < silent.length; start += HOLDS_A_COMMIT) {
      const part = silent.slice(start, start + HOLDS_A_COMMIT);
      await portal.log.commit((commit) => endAbandoned(commit, part), part.length);
    }
    known = new Map(waiters.map((waiter) => [waiter.hold, waiter]));
  };
}

/** This also forgets the waiters of holds that can no longer release anything. */
async function readLiveWaiters({ db, orgId }: Reader): Promise<Omit<Heard, "silentChecks">[]> {
  const waiters = await db.$queryRaw<{ hold: string; heartbeats: number; isLive: boolean }[]>`
    SELECT hold, heartbeats, EXISTS (
      SELECT FROM hold WHERE id = waiter.hold
        AND status IN ('pending', 'approved') AND spent_at IS NULL AND void_at IS NULL
    ) AS "isLive"
    FROM waiter WHERE org_id = ${orgId}`;
  const ended = waiters.filter(({ isLive }) => !isLive).map(({ hold }) => hold);
  if (ended.length > 0) await db.$executeRaw`DELETE FROM waiter WHERE hold = ANY (${ended})`;
  return waiters.filter(({ isLive }) => isLive);
}

/** A full disk stops heartbeats while reads go on, so a write like theirs must succeed. */
async function requireWritable({ db }: Reader, late: Heard | undefined): Promise<void> {
  if (!late) return;
  await db.waiter.updateMany({
    where: { hold: late.hold },
    data: { heartbeats: { increment: 0 } },
  });
}

/** The rows are read again under the log's lock, for a late heartbeat or another server's check. */
async function endAbandoned(commit: Commit, silent: Heard[]): Promise<void> {
  const unchanged = silent.map(({ hold, heartbeats }) => ({ hold, heartbeats }));
  const waiters = await commit.db.waiter.findMany({ where: { OR: unchanged } });
  const holds = await commit.db.hold.findMany({
    where: { id: { in: waiters.map(({ hold }) => hold) } },
    orderBy: { openedIndex: "asc" },
  });
  await changeHolds(commit, holds, () => {
    for (const hold of holds) endHold(commit, hold, PORTAL, { cause: "waiter_gone", reason: null });
  });
}
