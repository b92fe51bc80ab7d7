import { makePrivateFolder } from "@/lib/core/system/private-files";
import { startChat } from "@/lib/portal/chat/start-chat";
import { createLogger } from "@/lib/portal/config/logger";
import type { Settings } from "@/lib/portal/config/settings";
import { type DatabaseEvents, openDatabase } from "@/lib/portal/db/database";
import { relayWakeups } from "@/lib/portal/db/relay-wakeups";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import { Wakeups } from "@/lib/portal/db/wakeups";
import { buildNextExport, removeOldSpools } from "@/lib/portal/exports/build-next-export";
import { requestDueExports } from "@/lib/portal/exports/schedule";
import { readControlsToShow } from "@/lib/portal/gates/read-controls";
import { forgetOldRefusals } from "@/lib/portal/gates/refusals";
import { expireHolds } from "@/lib/portal/holds/expire-holds";
import { watchOutcomes } from "@/lib/portal/holds/hold-wakeups";
import { remindHolds } from "@/lib/portal/holds/remind-holds";
import { WAITER_CHECK_MS, watchWaiters } from "@/lib/portal/holds/waiters";
import { forgetOldKeys } from "@/lib/portal/http/key-claim";
import { refuseLostDatabase } from "@/lib/portal/log/existing-log";
import { startChecking } from "@/lib/portal/log-check/check-when-due";
import type { Portal } from "@/lib/portal/log/log";
import { openLog } from "@/lib/portal/log/open-log";
import { startNotifying } from "@/lib/portal/notify/start-notifying";
import { endLapsedGrants } from "@/lib/portal/grants/end-grants";
import { followClockBack } from "@/lib/portal/operations/log-admin/follow-clock-back";
import { eraseOldEnvelopes } from "@/lib/portal/operations/retention/retention-time";
import { encryptPlainRows } from "@/lib/portal/operations/upgrade/encrypt-plain-rows";
import { forgetOldAttempts } from "@/lib/portal/people/check-password";
import { setUpBySettings } from "@/lib/portal/people/first-admin";
import { forgetOldSessions } from "@/lib/portal/people/sessions";
import { indexBlocks } from "@/lib/portal/search/index-blocks";
import { startStreaming } from "@/lib/portal/stream/start-streaming";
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
    portal.log.afterWork = endLapsedGrants;
    await encryptPlainRows(portal, options.progress);
    // The first read counts the whole log, which no request should wait for under its lock.
    await readControlsToShow(portal);
    const problem = await portal.log.problem();
    if (problem) logger.error(`Nothing can be recorded or decided. ${problem.message}`);
    else if (settings.admin) await setUpBySettings(portal, settings.admin);
    const stops = options.timedWork ? startWhenSafe(portal) : [];
    if (settings.databaseUrl) {
      stops.push(relayWakeups(settings.databaseUrl, portal.wakeups, logger));
    }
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
    await forgetOldKeys(portal);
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
    startStreaming(portal),
    startChat(portal),
    startChecking(portal),
    repeat("Tidying the database", 5 * 60_000, logger, tidy),
    repeat("Erasing old commands", 60 * 60_000, logger, (stopping) =>
      eraseOldEnvelopes(portal, stopping),
    ),
    repeat("Starting monthly exports", 60_000, logger, () => requestDueExports(portal)),
    repeat("Building exports", 500, logger, (stopping) => buildNextExport(portal, stopping)),
  ];
}

/** Timed work waits while the database may be a restored one that nobody has acknowledged. */
function startWhenSafe(portal: Portal): Stop[] {
  if (!portal.log.mayBeRestored) return startTimedWork(portal);
  return [onceAcknowledged(portal, () => startTimedWork(portal))];
}
