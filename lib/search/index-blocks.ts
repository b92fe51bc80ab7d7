import { pause } from "@/lib/client/request";
import { claimedHead } from "@/lib/crypto/checkpoint";
import type { Portal } from "@/lib/evidence/log";
import { readCheckpoint } from "@/lib/evidence/prove";
import { BLOCK_SIZE, decisionText, EVERY_WORD, extendBlocks, HOLD_JOINS, HOLD_TEXT, KINDS } from "./blocks";
import { COUNTED, countsSql } from "./count-rows";
import { filterWord, indexedWords } from "./words";

type Row = [kind: string, position: number, text: string, filters: string];

const BLOCKS_A_ROUND = 16;
/** While writes are waiting, indexing takes a twentieth of the time. */
const REST_FOR_EACH_MS = 19;
/** A tsvector holds a megabyte. */
const MOST_BYTES = 900_000;

/** Indexes every whole block that has no words. It needs no lease: two servers would write the same. */
export async function indexBlocks(portal: Portal, stopping: AbortSignal): Promise<void> {
  const { db, orgId, log } = portal;
  while (!stopping.aborted) {
    const whole = Math.floor((claimedHead(await readCheckpoint(portal))?.size ?? 0) / BLOCK_SIZE);
    const due = await db.$queryRaw<{ number: number; version: number }[]>`
      SELECT number, version FROM search_block WHERE org_id = ${orgId} AND words IS NULL AND number < ${whole} ORDER BY number LIMIT ${BLOCKS_A_ROUND}`;
    if (due.length === 0) {
      const next = ((await db.searchBlock.aggregate({ where: { orgId }, _max: { number: true } }))._max.number ?? -1) + 1;
      if (next >= whole) return;
      await extendBlocks(portal, Math.min(whole, next + BLOCKS_A_ROUND));
    }
    for (const { number, version } of due) {
      const began = performance.now();
      const wasBusy = log.waiting > 0;
      await indexBlock(portal, number, version);
      if (wasBusy || log.waiting > 0) await pause(Math.min((performance.now() - began) * REST_FOR_EACH_MS, 2000), stopping);
    }
  }
}

async function indexBlock({ db, orgId }: Portal, number: number, version: number): Promise<void> {
  const [start, end] = [number * BLOCK_SIZE, (number + 1) * BLOCK_SIZE];
  const [found] = await db.$queryRaw<{ rows: string | null; counts: Record<string, number> }[]>`
    SELECT (SELECT json_object_agg(name, count) FROM (${countsSql(orgId, start, end)}) counts) AS counts, json_agg(found.row)::text AS rows FROM (
      SELECT json_build_array(${KINDS.decision}::text, entry_index - ${start - 1}, ${decisionText("decision")}, concat_ws(' ', gate_id, verdict, CASE WHEN observed_rule IS NOT NULL THEN 'observed' END)) AS row
      FROM decision WHERE org_id = ${orgId} AND entry_index >= ${start} AND entry_index < ${end}
      UNION ALL
      SELECT json_build_array(${KINDS.hold}::text, closed_index - ${start - 1}, ${HOLD_TEXT}, concat_ws(' ', hold.gate_id, status, requester_id))
      FROM hold ${HOLD_JOINS} WHERE hold.org_id = ${orgId} AND closed_index >= ${start} AND closed_index < ${end}
    ) found`;
  await db.$executeRaw`
    UPDATE search_block SET words = ${vectorOf(JSON.parse(found?.rows ?? "[]") as Row[])}::tsvector, counts = ${COUNTED.map((name) => found?.counts[name] ?? 0)}::int[]
    WHERE org_id = ${orgId} AND number = ${number} AND version = ${version}`;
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
