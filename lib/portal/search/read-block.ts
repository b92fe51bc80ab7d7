import type { Reader } from "@/lib/portal/db/platform";
import { BLOCK_SIZE, decisionText, EVERY_WORD, HOLD_JOINS, HOLD_TEXT, KINDS } from "./blocks";
import { COUNTED, countsSql } from "./count-rows";
import { filterWord, indexedWords } from "./words";

type Row = [kind: string, position: number, text: string, filters: string];

/** A tsvector holds a megabyte. */
const MOST_BYTES = 900_000;

/** What the index should have for a block, from the rows themselves. */
export async function readBlock(
  { db, orgId }: Reader,
  number: number,
): Promise<{ words: string; counts: number[] }> {
  const start = number * BLOCK_SIZE;
  const end = start + BLOCK_SIZE;
  const [found] = await db.$queryRaw<{ rows: string | null; counts: Record<string, number> }[]>`
    SELECT
      (SELECT json_object_agg(name, count) FROM (${countsSql(orgId, start, end)}) counts) AS counts,
      json_agg(found.row)::text AS rows
    FROM (
      SELECT json_build_array(
        ${KINDS.decision}::text, entry_index - ${start - 1}, ${decisionText("decision")},
        concat_ws(' ', gate_id, verdict, CASE WHEN observed_rule IS NOT NULL THEN 'observed' END)
      ) AS row
      FROM decision WHERE org_id = ${orgId} AND entry_index >= ${start} AND entry_index < ${end}
      UNION ALL
      SELECT json_build_array(
        ${KINDS.hold}::text, closed_index - ${start - 1}, ${HOLD_TEXT},
        concat_ws(' ', hold.gate_id, status, requester_id)
      )
      FROM hold ${HOLD_JOINS}
      WHERE hold.org_id = ${orgId} AND closed_index >= ${start} AND closed_index < ${end}
    ) found`;
  return {
    words: vectorOf(JSON.parse(found?.rows ?? "[]") as Row[]),
    counts: COUNTED.map((name) => found?.counts[name] ?? 0),
  };
}

function vectorOf(rows: Row[]): string {
  const positions = new Map<string, Set<number>>();
  for (const [kind, position, text, filters] of rows) {
    for (const word of [...indexedWords(text), ...filters.split(" ").map(filterWord)]) {
      const known = positions.get(kind + word) ?? new Set();
      positions.set(kind + word, known.add(position));
    }
  }
  const vector = [...positions].map(([word, at]) => `'${word}':${[...at].join(",")}`).join(" ");
  return Buffer.byteLength(vector) > MOST_BYTES ? `'${EVERY_WORD}'` : vector;
}
