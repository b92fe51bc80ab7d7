/** Apart from the schemas, so that the page can state them without loading zod. */
export const insightLimits = {
  days: 366,
  usualDays: 14,
  /** A longer period is shown by the week. */
  daysByDay: 62,
  rows: 10,
  toolHolds: 2000,
  /** As in the report's finding on hasty approvals. */
  hastySeconds: 5,
  fewestActions: 20,
  fewestForMedian: 3,
  fewestForP90: 10,
} as const;
