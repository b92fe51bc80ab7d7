import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import type { Portal } from "@/lib/portal/log/log";
import { readCheckpoint } from "@/lib/portal/log/prove";
import { forgetOrphanedDevices } from "./devices";
import { Dispatcher } from "./dispatcher";
import { followLog } from "./follow-log";
import { forgetOldDeliveries } from "./history";
import { queueCheckpoints } from "./queue-checkpoints";
import { warnOfUnknownTypes } from "./read-channels";

export function startNotifying(portal: Portal): Stop {
  const { logger, wakeups } = portal;
  const { followMs, sendMs } = portal.settings.notifyTimes;
  const dispatcher = new Dispatcher(portal);
  const readSize = async (): Promise<number> =>
    claimedHead(await readCheckpoint(portal))?.size ?? 0;
  let followed = 0;

  async function follow(signal: AbortSignal): Promise<void> {
    const size = await wakeups.until(
      "log",
      { seconds: 60, signal, isInternal: true },
      readSize,
      (current) => current !== followed,
    );
    if (signal.aborted) return;
    const { hasNews, hasMore } = await followLog(portal, size);
    if (hasNews) dispatcher.wake();
    if (!hasMore) followed = size;
    if (await queueCheckpoints(portal)) dispatcher.wake();
  }

  async function tidy(): Promise<void> {
    await warnOfUnknownTypes(portal);
    await forgetOldDeliveries(portal);
    await forgetOrphanedDevices(portal);
  }

  const stops = [
    repeat("Following the log for notifications", followMs, logger, follow),
    repeat("Sending notifications", sendMs, logger, (stopping) => dispatcher.sendDue(stopping)),
    repeat("Tidying notifications", 60 * 60_000, logger, tidy),
  ];
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
    await dispatcher.idle();
  };
}
