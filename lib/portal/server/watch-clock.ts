import { formatTime } from "@/lib/core/base/time";
import type { Portal } from "@/lib/portal/log/log";

/**
 * Returns timed work that tells the operator when the log's time parts from the clock, and when
 * they meet again. Its look also has an idle server log a clock that was set back.
 */
export function watchClock({ log, logger }: Portal): () => Promise<void> {
  let wasAhead = false;
  return async () => {
    if (await log.problem()) return;
    const gap = log.clockGap;
    if (gap && !wasAhead) {
      logger.warn(
        `The log's time is ${gap.seconds} seconds ahead of the database's clock, which was set ` +
          `back. Deadlines go by the clock, so check that it is right now. Entries are dated ` +
          `${formatTime(gap.until)} until the clock gets there, and record its reading too.`,
      );
    }
    if (!gap && wasAhead) logger.info("The clock has caught up with the log's time.");
    wasAhead = gap !== null;
  };
}
