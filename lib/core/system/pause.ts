/** Waits for `ms`. The wait ends early, and without an error, when `signal` aborts. */
export async function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  // The hook seldom waits, so it does not load this at its start.
  const timers = await import("node:timers/promises");
  await timers.setTimeout(Math.max(0, ms), undefined, { signal }).catch(() => {});
}
