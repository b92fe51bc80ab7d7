import { Refusal } from "@/lib/core/base/errors";
import { Prisma } from "@/prisma/generated/client";

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

/** Give it one row more than `limit`, by which it knows that there is another page. */
export function pageOf<Row>(rows: Row[], limit: number, keyOf: (row: Row) => bigint[]): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last ? keyOf(last).join("_") : null };
}

export function wholeList<Item>(items: Item[]): Page<Item> {
  return { items, next_cursor: null };
}

/**
 * The sort key of the last row seen, or an empty list for the first page. Keys are positions and
 * coming deadlines, so none is negative.
 */
export function readCursor(cursor: string | undefined, length: number): bigint[] {
  if (cursor === undefined) return [];
  const parts = cursor.split("_");
  if (parts.length === length && parts.every((part) => /^\d{1,18}$/.test(part))) {
    return parts.map(BigInt);
  }
  throw new Refusal(
    "invalid_request",
    "cursor must be the next_cursor of an earlier page of the same list.",
  );
}

/**
 * True where `haystack` holds every word of `query`, in any letter case. `%` and `_` mean
 * themselves.
 */
export function containsWords(haystack: Prisma.Sql, query: string | undefined): Prisma.Sql {
  const patterns = (query?.match(/\S+/g) ?? []).map(
    (word) => `%${word.replace(/[\\%_]/g, "\\$&")}%`,
  );
  return patterns.length === 0
    ? Prisma.sql`TRUE`
    : Prisma.sql`${haystack} ILIKE ALL (${patterns}::text[])`;
}

export function equalsIfGiven(column: Prisma.Sql, value: string | undefined): Prisma.Sql {
  return value === undefined ? Prisma.sql`TRUE` : Prisma.sql`${column} = ${value}`;
}
