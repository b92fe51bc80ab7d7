import { groupBy } from "@/lib/core/base/group-by";
import { formatTime } from "@/lib/core/base/time";
import type { Insights, InsightsQuery } from "@/lib/core/protocol/insights-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import { readControlsToShow } from "@/lib/portal/gates/read-controls";
import { findGate } from "@/lib/portal/gates/read-gates";
import type { Portal } from "@/lib/portal/log/log";
import { countActions } from "./count-actions";
import { figuresOf } from "./figures";
import { observingAt, readObservations } from "./observing";
import { readPace } from "./pace";
import { readPeriod } from "./period";
import { rankAskers } from "./rank-askers";
import { type CountedHold, readHolds } from "./read-holds";
import { trialsOf } from "./trials";

/** It counts the tables' rows, and proves nothing. The report is the evidence. */
export async function readInsights(
  portal: Portal,
  viewer: Person,
  query: InsightsQuery,
): Promise<Insights> {
  if (query.gate) await findGate(portal, query.gate);
  const period = await readPeriod(portal, query);
  const observations = await readObservations(portal);
  const gateNames = await readGateNames(portal);
  const { policy } = (await readControlsToShow(portal)).current;
  const [counts, holds, pace] = await Promise.all([
    countActions(portal, period, observations),
    readHolds(portal, period),
    readPace(portal, viewer, period),
  ]);
  // A gate that tells only of its holds would seem to hold a hundred actions in a hundred.
  const reporting = new Set(counts.map(({ gate }) => gate));
  const silent = new Set(holds.map(({ gate }) => gate).filter((id) => !reporting.has(id)));
  const isRated = ({ gate, index }: CountedHold): boolean =>
    reporting.has(gate) && !observingAt(observations, index).includes(gate);
  const countsByStep = groupBy(counts, ({ step }) => step);
  const holdsByStep = groupBy(holds, ({ step }) => step);
  return {
    first: period.first,
    last: period.last,
    time_zone: query.time_zone,
    as_of: formatTime(period.asOf),
    total: figuresOf(counts, holds, isRated),
    steps: period.steps.map((days, step) => ({
      ...days,
      ...figuresOf(countsByStep.get(step) ?? [], holdsByStep.get(step) ?? [], isRated),
    })),
    unrated_gates: [...silent].map((id) => ({ id, name: gateNames.get(id) ?? id })),
    ...(await rankAskers(portal, holds, { gate: period.gate, gateNames, policy })),
    pace,
    trials: trialsOf(period, observations, counts, gateNames, policy),
  };
}
