import { refuseLostDatabase } from "@/lib/evidence/existing-log";
import type { Portal } from "@/lib/evidence/log";
import { openLog } from "@/lib/evidence/open-log";
import { buildNextExport, removeOldSpools } from "@/lib/attestations/build-next-export";
import { requestDueExports } from "@/lib/attestations/schedule";
import { forgetOldRefusals } from "@/lib/gates/refusals";
import { expireHolds } from "@/lib/holds/expire-holds";
import { watchOutcomes } from "@/lib/holds/hold-wakeups";
import { remindHolds } from "@/lib/holds/remind-holds";
import { WAITER_CHECK_MS, watchWaiters } from "@/lib/holds/waiters";
import { followClockBack } from "@/lib/log-admin/follow-clock-back";
import { startNotifying } from "@/lib/notify/start-notifying";
import { forgetOldAttempts } from "@/lib/people/check-password";
import { addFirstAdmin } from "@/lib/people/first-admin";
import { forgetOldSessions } from "@/lib/people/sessions";
import { type DatabaseEvents, openDatabase } from "@/lib/platform/database";
import { createLogger } from "@/lib/platform/logger";
import { makePrivateFolder } from "@/lib/platform/private-files";
import { relayWakeups } from "@/lib/platform/relay-wakeups";
import { repeat, type Stop } from "@/lib/platform/repeat";
import type { Settings } from "@/lib/platform/settings";
import { Wakeups } from "@/lib/platform/wakeups";
import { eraseOldEnvelopes } from "@/lib/retention/retention-time";
import { indexBlocks } from "@/lib/search/index-blocks";
import { encryptPlainRows } from "@/lib/upgrade/encrypt-plain-rows";
import { onceAcknowledged } from "./once-acknowledged";
import { watchClock } from "./watch-clock";

export interface PortalOptions extends DatabaseEvents {
  /** Off only to show that no outcome depends on it. */
  timedWork: boolean;
}

/** Everything but HTTP: the database, the log, the first admin and the timed work. */
export async function openPortal(
  settings: Settings,
  url: string,
  options: PortalOptions,
): Promise<{ portal: Portal; close: Stop }> {
  const logger = createLogger(settings.logLevel);
  await makePrivateFolder(settings.dataDir, "The data folder");
  await refuseLostDatabase(settings);
  const database = await openDatabase(settings, logger, options);
  try {
    const portal = await openLog(database.client, {
      settings,
      url,
      logger,
      wakeups: new Wakeups(settings.maxRequests),
    });
    portal.log.onClockSetBack = followClockBack;
    await encryptPlainRows(portal, options.progress);
    const problem = await portal.log.problem();
    if (problem) logger.error(`Nothing can be recorded or decided. ${problem.message}`);
    else if (settings.admin) await addFirstAdmin(portal, settings.admin, "settings");
    const stops = !options.timedWork
      ? []
      : portal.log.mayBeRestored
        ? [onceAcknowledged(portal, () => startTimedWork(portal))]
        : startTimedWork(portal);
    if (settings.databaseUrl)
      stops.push(relayWakeups(settings.databaseUrl, portal.wakeups, logger));
    const close: Stop = async () => {
      await Promise.all(stops.map((stop) => stop()));
      await portal.log.close();
      await database.close();
    };
    return { portal, close };
  } catch (error) {
    await database.close();
    throw error;
  }
}

function startTimedWork(portal: Portal): Stop[] {
  const { db, logger, settings } = portal;
  const tidy = async (): Promise<void> => {
    await forgetOldSessions(portal);
    await forgetOldAttempts(portal);
    await forgetOldRefusals(portal);
    await removeOldSpools(portal);
    if (settings.databaseUrl) return;
    // The embedded database has no background workers to do these.
    await db.$executeRaw`VACUUM ANALYZE`;
    await db.$executeRaw`CHECKPOINT`;
  };
  return [
    repeat("Expiring holds", 500, logger, () => expireHolds(portal)),
    repeat("Watching the clock", 2000, logger, watchClock(portal)),
    repeat("Ending holds whose waiter has gone", WAITER_CHECK_MS, logger, watchWaiters(portal)),
    repeat("Logging reminders", 1000, logger, () => remindHolds(portal)),
    repeat("Looking for other servers' outcomes", 2000, logger, watchOutcomes(portal)),
    repeat("Indexing for search", 1000, logger, (stopping) => indexBlocks(portal, stopping)),
    startNotifying(portal),
    repeat("Tidying the database", 5 * 60_000, logger, tidy),
    repeat("Erasing old commands", 60 * 60_000, logger, (stopping) =>
      eraseOldEnvelopes(portal, stopping),
    ),
    repeat("Starting monthly exports", 60_000, logger, () => requestDueExports(portal)),
    repeat("Building exports", 500, logger, (stopping) => buildNextExport(portal, stopping)),
  ];
}
