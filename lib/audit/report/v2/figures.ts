import { clockOf } from "@/lib/core/protocol/entries";
import { secondsBetween } from "../v1/figures";

export { CLOCK_SKEW_SECONDS, durationsOf, secondsBetween, Tally } from "../v1/figures";

type Dated = Parameters<typeof clockOf>[0];

/**
 * The seconds between two entries go by the clock. If it was set back past the first, they go by
 * the log's time.
 */
export function secondsElapsed(earlier: Dated, later: Dated): number {
  const from = clockOf(earlier);
  const to = clockOf(later);
  return from <= to ? secondsBetween(from, to) : secondsBetween(earlier.time, later.time);
}
