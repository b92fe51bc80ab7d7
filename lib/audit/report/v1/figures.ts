import { knownTime } from "@/lib/core/base/time";

import type { Breakdown, Durations } from "./report-format";

/**
 * Some clients make a new agent id for every conversation, so values that first appear after this
 * many count as "other".
 */
const MOST_VALUES = 10_000;
const LISTED_VALUES = 50;

/** How far a gate's clock may be off before that counts for anything. */
export const CLOCK_SKEW_SECONDS = 300;

export class Tally {
  readonly #counts = new Map<string | null, number>();
  #total = 0;

  add(value: string | null): void {
    const count = this.#counts.get(value);
    if (count !== undefined || this.#counts.size < MOST_VALUES) {
      this.#counts.set(value, (count ?? 0) + 1);
    }
    this.#total += 1;
  }

  /** Most frequent first, and ties in order of first appearance. */
  breakdown(): Breakdown {
    const top = [...this.#counts]
      .sort(([, a], [, b]) => b - a)
      .slice(0, LISTED_VALUES)
      .map(([value, count]) => ({ value, count }));
    return { top, other: top.reduce((rest, { count }) => rest - count, this.#total) };
  }
}

/** Whole seconds, rounded toward zero. */
export function secondsBetween(earlier: string, later: string): number {
  return Number((knownTime(later) - knownTime(earlier)) / 1_000_000n);
}

/** Percentiles by nearest rank. */
export function durationsOf(seconds: number[]): Durations {
  const sorted = seconds.toSorted((a, b) => a - b);
  const percentile = (percent: number): number | null =>
    sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? null;
  return { count: sorted.length, median_seconds: percentile(50), p90_seconds: percentile(90) };
}
