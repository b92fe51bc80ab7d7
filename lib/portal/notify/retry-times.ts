import { DAY } from "@/lib/core/base/time";

/** The pauses are short at first, because an agent may wait only 15 minutes. */
const PAUSES = [2, 5, 15, 30, 60, 120, 300];
const LONGEST_PAUSE = 600;
export const LONGEST_RETRY_AFTER = 3600;

export const GIVE_UP_AFTER = 3n * DAY;

export function pauseSeconds(attempts: number): number {
  return PAUSES[attempts - 1] ?? LONGEST_PAUSE;
}

/** The header holds seconds or a date. */
export function retryAfterSeconds(
  header: string | undefined,
  nowMillis: number,
): number | undefined {
  const seconds = /^\d+$/.test(header ?? "")
    ? Number(header)
    : Math.ceil((Date.parse(header ?? "") - nowMillis) / 1000);
  return seconds > 0 ? Math.min(seconds, LONGEST_RETRY_AFTER) : undefined;
}
