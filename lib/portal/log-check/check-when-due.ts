// The full check, in the background.
import { setTimeout as pause } from "node:timers/promises";
import { SECOND } from "@/lib/core/base/time";
import { CHECK_LIFETIME } from "@/lib/core/protocol/bundle";
import { PORTAL } from "@/lib/core/protocol/entries";
import type { CheckEvent } from "@/lib/core/protocol/log-api";
import { now } from "@/lib/portal/db/clock";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import type { Portal } from "@/lib/portal/log/log";
import { checkOnThread } from "./check-on-thread";
import { VOIDS_A_CHECK } from "./check-period";
import { ownRow, readUsableRecord } from "./check-record";

/** So a check has half a day to finish before the last one's record is too old. */
const INTERVAL = CHECK_LIFETIME / 2n;
const LEASE = 60n * SECOND;
const LOOK_MS = 5 * 60_000;

export function startChecking(portal: Portal): Stop {
  return repeat("Checking the log", 0, portal.logger, async (stopping) => {
    // The pause comes first, since a server that has just started has enough to do.
    await pause(LOOK_MS, null, { signal: stopping }).catch(() => {});
    if (!stopping.aborted) await checkWhenDue(portal, stopping);
  });
}

/** Takes a lease, so that one server checks however many there are. */
export async function checkWhenDue(portal: Portal, stopping: AbortSignal): Promise<void> {
  const { db, orgId, logger } = portal;
  if (!(await isDue(portal))) return;
  const { leaseUntil } = await ownRow(portal);
  // A longer lease than any server takes comes of an edit, or of a clock that was set back.
  if (leaseUntil > now() && leaseUntil <= now() + INTERVAL) return;
  const { count } = await db.logCheck.updateMany({
    where: { orgId, leaseUntil },
    data: { leaseUntil: now() + LEASE },
  });
  if (count === 0) return;

  const lease = (length: bigint): Promise<unknown> =>
    db.logCheck.updateMany({ where: { orgId }, data: { leaseUntil: now() + length } });
  const stopRenewing = repeat("Renewing the check's lease", 10_000, logger, () => lease(LEASE));
  const result = await checkGently(portal, stopping).finally(stopRenewing);
  if (result?.status !== "broken") {
    await lease(0n);
    return;
  }
  // The entry tells the admins. It also voids every earlier record, which no edit can undo.
  await portal.log.commit(async (commit) => {
    commit.append("log.check_failed", PORTAL, { entry: result.index, detail: result.detail });
  });
  await lease(INTERVAL);
}

async function isDue(portal: Portal): Promise<boolean> {
  const record = await readUsableRecord(portal, (await portal.log.head()).signer, INTERVAL);
  if (!record) return true;
  const voiding = await portal.db.logEntry.findFirst({
    where: { orgId: portal.orgId, type: { in: VOIDS_A_CHECK }, index: { gte: record.size } },
    select: { index: true },
  });
  return voiding !== null;
}

/** Rests after each page for as long as that took, to leave the gates room. Null if stopped. */
async function checkGently(portal: Portal, stopping: AbortSignal): Promise<CheckEvent | null> {
  let began = performance.now();
  for await (const event of checkOnThread(portal, { withIndex: false }, stopping)) {
    if (event.status !== "checking") return event;
    await pause(performance.now() - began, null, { signal: stopping }).catch(() => {});
    if (stopping.aborted) break;
    began = performance.now();
  }
  return null;
}
