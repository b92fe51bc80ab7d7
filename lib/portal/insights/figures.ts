import { insightLimits as limits } from "@/lib/core/protocol/insight-limits";
import type { HoldOutcomes, InsightFigures } from "@/lib/core/protocol/insights-api";
import type { ActionCount } from "./count-actions";
import type { CountedHold } from "./read-holds";

export function figuresOf(
  counts: ActionCount[],
  holds: CountedHold[],
  isRated: (hold: CountedHold) => boolean,
): InsightFigures {
  const notHeld = counts.filter(({ kind }) => kind !== "held");
  const ratedHolds = holds.filter(isRated).length;
  const ratedActions = sumOf(notHeld.filter(({ isObserved }) => !isObserved)) + ratedHolds;
  const waits = holds.flatMap(({ secondsToDecide }) => secondsToDecide ?? []).sort((a, b) => a - b);
  return {
    ...outcomesOf(holds),
    actions: sumOf(notHeld) + holds.length,
    granted: sumOf(counts.filter(({ kind }) => kind === "granted")),
    rated_actions: ratedActions,
    rated_holds: ratedHolds,
    holds_per_hundred: perHundred(ratedHolds, ratedActions),
    median_seconds: waits.length < limits.fewestForMedian ? null : percentile(waits, 50),
    p90_seconds: waits.length < limits.fewestForP90 ? null : percentile(waits, 90),
  };
}

export function outcomesOf(holds: CountedHold[]): HoldOutcomes {
  const outcomes = {
    holds: holds.length,
    approved: 0,
    denied: 0,
    unanswered: 0,
    short_of_quorum: 0,
    withdrawn: 0,
    resolved_at_gate: 0,
    pending: 0,
    needless: holds.filter(({ isNeedless }) => isNeedless).length,
  };
  for (const { outcome } of holds) outcomes[outcome] += 1;
  return outcomes;
}

export function sumOf(counts: ActionCount[]): number {
  return counts.reduce((sum, { count }) => sum + count, 0);
}

export function perHundred(count: number, actions: number): number | null {
  return actions < limits.fewestActions ? null : (100 * count) / actions;
}

/** By nearest rank, so that it is a wait that someone really had. */
function percentile(sorted: number[], percent: number): number {
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1] as number;
}
