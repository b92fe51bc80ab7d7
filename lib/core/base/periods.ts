// Whole days in a time zone, as half-open periods. A day ends where the next begins, so neighbours
// neither overlap nor leave a gap.
import { Temporal } from "temporal-polyfill";

/** Both are included, as YYYY-MM-DD. */
export interface Days {
  first: string;
  last: string;
}

/** `Intl` also takes abbreviations such as PST, in which no period can be worked out. */
export function isTimeZone(name: string): boolean {
  try {
    return Boolean(Temporal.Instant.fromEpochMilliseconds(0).toZonedDateTimeISO(name));
  } catch {
    return false;
  }
}

export function periodOfDays(
  { first, last }: Days,
  timeZone: string,
): { from: string; to: string } {
  // Not "00:00", which some zones skip when their clocks go forward.
  const startOf = (day: Temporal.PlainDate): string =>
    day.toZonedDateTime(timeZone).toInstant().toString();
  return {
    from: startOf(Temporal.PlainDate.from(first)),
    to: startOf(Temporal.PlainDate.from(last).add({ days: 1 })),
  };
}

/** The calendar month (1) or quarter (3) that holds `instant`, or the one `back` before it. */
export function calendarDays(
  instant: string,
  timeZone: string,
  months: 1 | 3,
  back: number = 0,
): Days {
  const day = Temporal.Instant.from(instant).toZonedDateTimeISO(timeZone).toPlainDate();
  const first = day
    .with({ day: 1 })
    .subtract({ months: ((day.month - 1) % months) + back * months });
  return { first: first.toString(), last: first.add({ months }).subtract({ days: 1 }).toString() };
}

/**
 * A period as people say it: by its first and last day if it is whole days, and else to the second.
 */
export function periodWords({
  from,
  to,
  time_zone,
}: {
  from: string;
  to: string;
  time_zone: string;
}): string {
  const start = Temporal.Instant.from(from).toZonedDateTimeISO(time_zone);
  const end = Temporal.Instant.from(to).toZonedDateTimeISO(time_zone);
  const isMidnight = (time: Temporal.ZonedDateTime): boolean => time.equals(time.startOfDay());
  const dayWords = (day: Temporal.PlainDate): string =>
    day.toLocaleString("en-GB", { day: "numeric", month: "short", year: "numeric" });
  const moment = (time: Temporal.ZonedDateTime): string =>
    `${dayWords(time.toPlainDate())}, ${time.toPlainTime().toString({ smallestUnit: "second" })}`;
  const first = isMidnight(start) ? dayWords(start.toPlainDate()) : moment(start);
  const last = isMidnight(end) ? dayWords(end.toPlainDate().subtract({ days: 1 })) : moment(end);
  return `${first === last ? first : `${first} to ${last}`} (${time_zone})`;
}
