import type { Reader } from "@/lib/portal/db/platform";
import { Prisma } from "@/prisma/generated/client";
import { BLOCK_SIZE } from "./blocks";

const { sql } = Prisma;

/** The order of a block's `counts`. */
export const COUNTED = [
  "allow",
  "deny",
  "require_approval",
  "opened",
  "approved",
  "denied",
  "expired",
  "withdrawn",
  "resolved_at_gate",
] as const;

type Counts = Record<(typeof COUNTED)[number], number>;

/**
 * Decisions by verdict, and holds opened and ended, among the entries from `start` up to `end`.
 * Whole blocks are read from the index.
 */
export async function countRows(reader: Reader, start: number, end: number): Promise<Counts> {
  const { db, orgId } = reader;
  const first = Math.ceil(start / BLOCK_SIZE);
  const last = Math.floor(end / BLOCK_SIZE);
  const summed = COUNTED.map((_, position) =>
    Prisma.raw(`coalesce(sum(counts[${position + 1}]), 0)::float8`),
  );
  const [indexed] = await db.$queryRaw<{ blocks: number; sums: number[] }[]>`
    SELECT count(*)::int AS blocks, ARRAY[${Prisma.join(summed)}] AS sums
    FROM search_block WHERE org_id = ${orgId} AND number >= ${first}
      AND number < least(${last}::int, (
        SELECT min(number) FROM search_block
        WHERE org_id = ${orgId} AND words IS NULL AND counts IS NULL AND number >= ${first}))`;
  const { blocks = 0, sums = [] } = indexed ?? {};
  const edges =
    blocks === 0
      ? [countsSql(orgId, start, end)]
      : [
          countsSql(orgId, start, first * BLOCK_SIZE),
          countsSql(orgId, (first + blocks) * BLOCK_SIZE, end),
        ];
  const rest = await db.$queryRaw<{ name: string; count: number }[]>(
    Prisma.join(edges, " UNION ALL "),
  );
  return Object.fromEntries(
    COUNTED.map((name, position) => [
      name,
      rest.reduce((sum, row) => sum + (row.name === name ? row.count : 0), sums[position] ?? 0),
    ]),
  ) as Counts;
}

export function countsSql(orgId: string, start: number, end: number): Prisma.Sql {
  return sql`
    SELECT verdict AS name, count(*)::int FROM decision
      WHERE org_id = ${orgId} AND entry_index >= ${start} AND entry_index < ${end}
      GROUP BY verdict
    UNION ALL SELECT status::text, count(*)::int FROM hold
      WHERE org_id = ${orgId} AND closed_index >= ${start} AND closed_index < ${end}
      GROUP BY status
    UNION ALL SELECT 'opened', count(*)::int FROM hold
      WHERE org_id = ${orgId} AND opened_index >= ${start} AND opened_index < ${end}`;
}
