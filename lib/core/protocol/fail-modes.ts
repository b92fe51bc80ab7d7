// What may run while the portal cannot be reached. The hook loads this, so it has no schema.

/** The strictest comes first. */
export const failModes = ["closed", "reads", "confined", "open"] as const;

export type FailMode = (typeof failModes)[number];

export const FAIL_MODES_LISTED = '"closed", "reads", "confined" or "open"';

export function isFailMode(value: unknown): value is FailMode {
  return failModes.includes(value as FailMode);
}
