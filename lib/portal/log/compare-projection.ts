import { isDeepStrictEqual } from "node:util";

/** The first column in which a stored row differs from what the log gives, or null. */
export function differingColumn<Row extends object>(
  stored: Row,
  fromLog: Partial<Row>,
): string | null {
  return (
    Object.entries(fromLog).find(
      ([column, value]) => !isDeepStrictEqual(stored[column as keyof Row], value),
    )?.[0] ?? null
  );
}
