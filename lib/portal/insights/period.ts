import { Temporal } from "temporal-polyfill";
import { Refusal } from "@/lib/core/base/errors";
import { type Days, periodOfDays } from "@/lib/core/base/periods";
import { formatTime, knownTime, type Micros } from "@/lib/core/base/time";
import { insightLimits as limits } from "@/lib/core/protocol/insight-limits";
import type { InsightsQuery } from "@/lib/core/protocol/insights-api";
import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { indexAtTime } from "@/lib/portal/log/read-entries";

/** Log entries from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Period extends Days, Span {
  from: Micros;
  to: Micros;
  asOf: Micros;
  steps: Days[];
  /** When each step begins. */
  starts: Micros[];
  /** Null for all gates. */
  gate: string | null;
}

/**
 * The embedded database has one connection, which gates need too. So nothing here opens a
 * transaction, and no statement covers more entries than this.
 */
const ENTRIES_A_QUERY = 5000;

export async function readPeriod(portal: Portal, query: InsightsQuery): Promise<Period> {
  const asOf = now();
  const zone = query.time_zone;
  const steps = stepsOf(query, asOf);
  const days = { first: (steps[0] as Days).first, last: (steps.at(-1) as Days).last };
  const instants = periodOfDays(days, zone);
  const from = knownTime(instants.from);
  const to = knownTime(instants.to);
  const { size } = await portal.log.head();
  return {
    ...days,
    from,
    to,
    asOf,
    steps,
    starts: steps.map((step) => knownTime(periodOfDays(step, zone).from)),
    start: await indexAtTime(portal, size, formatTime(from)),
    end: await indexAtTime(portal, size, formatTime(to)),
    gate: query.gate ?? null,
  };
}

/** Cuts a span into pieces that one statement may read. A piece also begins at each of `cuts`. */
export function slicesOf({ start, end }: Span, cuts: number[] = []): Span[] {
  const starts = new Set(cuts.filter((index) => index > start && index < end));
  for (let index = start; index < end; index += ENTRIES_A_QUERY) starts.add(index);
  const sorted = [...starts].sort((a, b) => a - b);
  return sorted.map((index, position) => ({ start: index, end: sorted[position + 1] ?? end }));
}

function stepsOf(query: InsightsQuery, asOf: Micros): Days[] {
  const today = Temporal.Instant.from(formatTime(asOf)).toZonedDateTimeISO(query.time_zone);
  const last = Temporal.PlainDate.from(query.last ?? today.toPlainDate());
  const first = Temporal.PlainDate.from(
    query.first ?? last.subtract({ days: limits.usualDays - 1 }),
  );
  const days = first.until(last).days + 1;
  if (days < 1) throw new Refusal("invalid_request", "The last day is before the first.");
  if (days > limits.days) {
    throw new Refusal("invalid_request", `A period has at most ${limits.days} days.`);
  }
  if (first.year < 1970 || last.year > 9998) {
    throw new Refusal("invalid_request", "A period lies in the years 1970 to 9998.");
  }
  const length = days > limits.daysByDay ? 7 : 1;
  return Array.from({ length: Math.ceil(days / length) }, (_, step) => ({
    first: first.add({ days: step * length }).toString(),
    last: first.add({ days: Math.min((step + 1) * length, days) - 1 }).toString(),
  }));
}
