import { setTimeout as pause } from "node:timers/promises";

/**
 * Nothing may take longer than this to work again. It is below the 60 seconds after which Postgres
 * would free a stuck lock.
 */
export const PATIENCE_MS = 45_000;

export class Stuck extends Error {}

/** Returns the first result of `attempt` that is neither falsy nor an error. */
export async function patiently(what, attempt, pauseMs = 100) {
  const giveUpAt = performance.now() + PATIENCE_MS;
  for (let cause = ""; ; await pause(pauseMs)) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = ` ${error.message}`;
    }
    if (performance.now() > giveUpAt) {
      throw new Stuck(`${what} did not succeed in ${PATIENCE_MS / 1000} seconds.${cause}`);
    }
  }
}

export function pauseUntil(millis) {
  return pause(Math.max(0, millis - Date.now()));
}
