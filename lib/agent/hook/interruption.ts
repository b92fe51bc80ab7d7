const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * From `watch` until `release`, a signal aborts the wait and does not end the process, so that the
 * hold can be withdrawn.
 */
export function interruption(): { signal: AbortSignal; watch(): void; release(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  return {
    signal: controller.signal,
    watch: () => SIGNALS.forEach((name) => process.on(name, abort)),
    release: () => SIGNALS.forEach((name) => process.off(name, abort)),
  };
}
