import type { Logger } from "@/lib/portal/config/logger";

export type Stop = () => Promise<void>;

/** Runs `work` now and then after each pause. A run of failures is logged once. */
export function repeat(
  what: string,
  pauseMs: number,
  logger: Logger,
  work: (stopping: AbortSignal) => Promise<unknown>,
): Stop {
  let timer: NodeJS.Timeout | undefined;
  let isFailing = false;
  const stopping = new AbortController();
  const run = async (): Promise<void> => {
    try {
      await work(stopping.signal);
      if (isFailing) logger.info(`${what} works again.`);
      isFailing = false;
    } catch (error) {
      if (!isFailing) logger.warn({ error }, `${what} failed, and will be tried again.`);
      isFailing = true;
    }
    if (stopping.signal.aborted) return;
    timer = setTimeout(() => {
      running = run();
    }, pauseMs);
  };
  let running = run();
  return async () => {
    stopping.abort();
    clearTimeout(timer);
    await running;
  };
}
