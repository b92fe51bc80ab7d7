import { setMaxListeners } from "node:events";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import type { Portal } from "@/lib/portal/log/log";
import { readClaimedSize, readStreams } from "./progress";
import { MOST_RECORDS } from "./read-records";
import { type Pace, sendBatch } from "./send-batch";

/** Each stream is sent on its own, so that a dead receiver delays no other channel. */
export function startStreaming(portal: Portal): Stop {
  const { logger, wakeups, settings } = portal;
  const underWay = new Map<string, Promise<void>>();
  const paces = new Map<string, Pace>();
  /** The log's size when every stream was last seen to have all of it. */
  let settledAt: number | null = null;
  let seen = 0;

  async function catchUp(id: string, stopping: AbortSignal): Promise<void> {
    const pace = paces.get(id) ?? { most: MOST_RECORDS };
    paces.set(id, pace);
    let hasMore = true;
    while (hasMore && !stopping.aborted) hasMore = await sendBatch(portal, id, pace, stopping);
  }

  async function follow(signal: AbortSignal): Promise<void> {
    setMaxListeners(0, signal);
    const size = await wakeups.until(
      "log",
      { seconds: 60, signal, isInternal: true },
      () => readClaimedSize(portal),
      (current) => current !== settledAt,
    );
    if (signal.aborted) return;
    // At a new size each is checked, since a restored log can grow back to just where a stream is.
    const behind = (await readStreams(portal)).filter(
      ({ cursor }) => Number(cursor) !== size || size !== seen,
    );
    seen = size;
    settledAt = behind.length + underWay.size === 0 ? size : null;
    for (const { id } of behind.filter((channel) => !underWay.has(channel.id))) {
      const done = catchUp(id, signal)
        .catch((error: unknown) =>
          logger.warn({ error }, "A stream's place could not be recorded, so it may send again."),
        )
        .finally(() => underWay.delete(id));
      underWay.set(id, done);
    }
  }

  // Twice the other channels' pause, since nobody waits for a stream and larger batches cost less.
  const stop = repeat("Streaming the log", 2 * settings.notifyTimes.followMs, logger, follow);
  return async () => {
    await stop();
    await Promise.all(underWay.values());
  };
}
