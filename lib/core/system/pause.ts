/** It ends early, and without an error, when `signal` aborts. */
export async function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await (
    await import("node:timers/promises")
  )
    .setTimeout(Math.max(0, ms), undefined, { signal })
    .catch(() => {});
}
