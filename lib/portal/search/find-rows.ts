import type { Reader } from "@/lib/portal/db/platform";
import { Prisma } from "@/prisma/generated/client";
import { BLOCK_SIZE, countBlocks, EVERY_WORD, type Kind, KINDS } from "./blocks";
import { filterWord, queryWords } from "./words";

const { sql } = Prisma;

interface Search {
  kind: Kind;
  q: string | undefined;
  filters: (string | undefined)[];
  /** The entry at which a row is indexed. Null if it is not yet. */
  column: Prisma.Sql;
  /** Rows that are indexed at or after this entry are not wanted. */
  before: bigint | undefined;
  limit: number;
}

const MOST_TERMS = 12;
const BLOCKS_A_QUERY = { first: 4, most: 128 };

/**
 * The `limit` rows with the highest `key`, which is never above the row's `column`. Call it in a
 * snapshot.
 * `read` is given a condition that narrows where it looks, and applies the whole search itself.
 */
export async function findRows<Row extends { key: bigint }>(
  reader: Reader,
  search: Search,
  read: (where: Prisma.Sql) => Promise<Row[]>,
): Promise<Row[]> {
  const { kind, q = "", filters, column, before, limit } = search;
  const words = [
    ...filters.flatMap((value) => (value === undefined ? [] : filterWord(value))),
    ...queryWords(q).sort((a, b) => b.length - a.length),
  ];
  const terms = [...new Set(words)].slice(0, MOST_TERMS).map((word) => KINDS[kind] + word);
  const blocks = terms.length === 0 ? 0 : await countBlocks(reader);
  if (blocks === 0) return read(sql`TRUE`);
  let reached = blocks * BLOCK_SIZE;
  let rows = await read(
    kind === "hold"
      ? sql`(${column} IS NULL OR ${column} >= ${reached})`
      : sql`${column} >= ${reached}`,
  );
  const isComplete = (): boolean => (rows[limit - 1]?.key ?? -1) >= reached;
  if (isComplete()) return rows;
  const end = Math.min(blocks, Math.ceil(Number(before ?? Infinity) / BLOCK_SIZE));
  const numbers = await findBlocks(reader, terms, end);
  let count = BLOCKS_A_QUERY.first;
  while (numbers.length > 0 && !isComplete()) {
    const some = numbers.splice(0, count);
    count = Math.min(4 * count, BLOCKS_A_QUERY.most);
    reached = (some.at(-1) ?? 0) * BLOCK_SIZE;
    const indexes = await findEntries(reader, terms, some);
    if (indexes.length > 0) {
      rows = [...rows, ...(await read(sql`${column} = ANY (${indexes}::bigint[])`))]
        .sort((a, b) => Number(b.key - a.key))
        .slice(0, limit);
    }
  }
  return rows;
}

function tsQuery(terms: string[], operator: "&" | "<0>"): string {
  return `(${terms.map((term) => `'${term}':*`).join(` ${operator} `)}) | '${EVERY_WORD}'`;
}

/** The blocks that have every term somewhere, or no words yet, newest first. */
async function findBlocks({ db, orgId }: Reader, terms: string[], end: number): Promise<number[]> {
  // One or two letters start a good share of all ids, and Postgres would gather every one of those.
  const telling = terms.filter((term) => !/^.[a-f\d]{1,2}$/.test(term));
  if (telling.length === 0) return Array.from({ length: end }, (_, position) => end - 1 - position);
  // The table looks small to the planner, which does not count the vectors that it would have to
  // fetch.
  await db.$executeRaw`SET LOCAL enable_seqscan = off`;
  const [found] = await db.$queryRaw<{ numbers: string | null }[]>`
    WITH found AS MATERIALIZED (
      SELECT org_id, number FROM search_block WHERE words @@ ${tsQuery(telling, "&")}::tsquery
      UNION ALL SELECT org_id, number FROM search_block WHERE words IS NULL
    )
    SELECT json_agg(number ORDER BY number DESC)::text AS numbers
    FROM found WHERE org_id = ${orgId} AND number < ${end}`;
  return JSON.parse(found?.numbers ?? "[]") as number[];
}

/** The entries of these blocks that have every term. */
async function findEntries(
  { db, orgId }: Reader,
  terms: string[],
  numbers: number[],
): Promise<number[]> {
  const withTerm = terms.map(
    (term) => sql`SELECT unnest(positions) FROM unnest(words) WHERE starts_with(lexeme, ${term})`,
  );
  const blocks = await db.$queryRaw<{ number: number; positions: number[] | null }[]>`
    WITH block AS MATERIALIZED (
      SELECT number, words FROM search_block
      WHERE org_id = ${orgId} AND number = ANY (${numbers}::int[])
    )
    SELECT number, CASE WHEN NOT words @@ ${`'${EVERY_WORD}'`}::tsquery
      THEN to_json(ARRAY(${Prisma.join(withTerm, " INTERSECT ")})) END AS positions
    FROM block WHERE words IS NULL OR words @@ ${tsQuery(terms, "<0>")}::tsquery`;
  return blocks.flatMap(({ number, positions }) =>
    (positions ?? Array.from({ length: BLOCK_SIZE }, (_, at) => at + 1)).map(
      (position) => number * BLOCK_SIZE + position - 1,
    ),
  );
}
