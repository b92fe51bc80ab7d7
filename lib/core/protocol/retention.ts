// It stands apart from the schemas, so that the pages need not load them.

const HALF_A_YEAR_DAYS = 183;

/** The report's finding short_retention has the same threshold, in a copy that cannot change. */
export function isShortRetention(days: number | null): boolean {
  return days !== null && days < HALF_A_YEAR_DAYS;
}
