import { repeat, type Stop } from "@/lib/portal/db/repeat";
import type { Portal } from "@/lib/portal/log/log";

/**
 * A restored installation sends and builds nothing until an admin has accepted it: it may be only a
 * rehearsal.
 */
export function onceAcknowledged(portal: Portal, start: () => Stop[]): Stop {
  let stops: Stop[] | undefined;
  const stopLooking = repeat(
    "Waiting for the restore to be acknowledged",
    500,
    portal.logger,
    async () => {
      if (stops || (await portal.log.problem())) return;
      portal.logger.info("The restore was acknowledged, and the log takes entries again.");
      stops = start();
    },
  );
  return async () => {
    await stopLooking();
    await Promise.all((stops ?? []).map((stop) => stop()));
  };
}
