import { ACCESS_TYPES } from "@/lib/audit/report/v2/access";
import { COVERAGE_TYPES } from "@/lib/audit/report/v2/coverage";
import { SETTING_TYPES } from "@/lib/audit/report/v2/settings";
import { CONTROL_TYPES } from "@/lib/core/policy/controls";
import type { Reader } from "@/lib/portal/db/platform";
import { type EarlierGrants, ENTRIES_A_QUERY } from "./find-grants";

const HOLDS_A_QUERY = 500;

/**
 * The indexes, in order, of the entries before `start` that the period up to `end` depends on. The
 * tables must have passed the check.
 */
export async function findContext(
  reader: Reader,
  start: number,
  end: number,
  grants: EarlierGrants,
): Promise<number[]> {
  const { db, orgId } = reader;
  if (start === 0) return [];
  const openAtStart = await db.hold.findMany({
    where: {
      orgId,
      openedIndex: { lt: start },
      OR: [{ closedIndex: null }, { closedIndex: { gte: start } }],
    },
    select: { id: true },
  });
  const holds = new Set([...openAtStart.map(({ id }) => id), ...grants.holds]);
  const indexes = new Set(grants.indexes);
  for (let low = start; low < end; low += ENTRIES_A_QUERY) {
    const high = Math.min(low + ENTRIES_A_QUERY, end);
    // A gate may report a hold's outcome just before the period, and send the hold just after.
    const early = await db.$queryRaw<{ index: bigint }[]>`
      SELECT decision.entry_index AS index FROM hold JOIN decision USING (gate_id, hold_id)
      WHERE hold.org_id = ${orgId}
        AND hold.opened_index >= ${low} AND hold.opened_index < ${high}
        AND decision.entry_index < ${start}`;
    for (const { index } of early) indexes.add(Number(index));
    const named = await db.$queryRaw<{ id: string }[]>`
      WITH entry AS (
        SELECT type, hold, line FROM log_entry
        WHERE org_id = ${orgId} AND index >= ${low} AND index < ${high}
          AND type NOT IN ('decision.received', 'decision.made')
      ), claim AS (
        SELECT gate_id, hold_id, decision_id FROM decision
        WHERE org_id = ${orgId} AND entry_index >= ${low} AND entry_index < ${high}
        UNION ALL
        SELECT line::json #>> '{data,gate}', line::json #>> '{data,reported,hold,hold_id}',
          line::json #>> '{data,decision_id}'
        FROM entry WHERE type IN ('decision.amended', 'decision.conflicted')
      )
      SELECT hold.id FROM entry JOIN hold ON hold.id = entry.hold WHERE hold.opened_index < ${start}
      UNION SELECT hold.id FROM claim JOIN hold USING (gate_id, hold_id) WHERE hold.opened_index < ${start}
      UNION SELECT hold.id FROM claim JOIN hold USING (gate_id, decision_id) WHERE hold.opened_index < ${start}`;
    for (const { id } of named) holds.add(id);
    for (const { index } of await findReported(reader, start, low, high))
      indexes.add(Number(index));
  }

  const access = await db.logEntry.findMany({
    where: {
      orgId,
      type: { in: [...ACCESS_TYPES, ...SETTING_TYPES, ...CONTROL_TYPES, ...COVERAGE_TYPES] },
      index: { lt: start },
    },
    select: { index: true },
  });
  for (const { index } of access) indexes.add(Number(index));
  for (const ids = [...holds]; ids.length > 0;) {
    const some = ids.splice(0, HOLDS_A_QUERY);
    const entries = await db.$queryRaw<{ index: bigint }[]>`
      SELECT index FROM log_entry WHERE hold = ANY (${some}::text[]) AND index < ${start}
        AND type <> 'grant.given'
      UNION SELECT decision.entry_index FROM hold JOIN decision USING (gate_id, hold_id)
      WHERE hold.id = ANY (${some}::text[])
        AND decision.entry_index < ${start}`;
    for (const { index } of entries) indexes.add(Number(index));
  }
  for (let low = 0; low < start && holds.size > 0; low += ENTRIES_A_QUERY) {
    for (const { index, id } of await findRepeats(
      reader,
      low,
      Math.min(low + ENTRIES_A_QUERY, start),
    )) {
      if (holds.has(id)) indexes.add(Number(index));
    }
  }
  return [...indexes].sort((a, b) => a - b);
}

/** For each result in `[low, high)`, its action's entry and its other results, if before `start`. */
function findReported(
  { db, orgId }: Reader,
  start: number,
  low: number,
  high: number,
): Promise<{ index: bigint }[]> {
  return db.$queryRaw`
    WITH late AS (
      SELECT about_index FROM action_result
      WHERE org_id = ${orgId} AND entry_index >= ${low} AND entry_index < ${high}
        AND about_index < ${start}
    )
    SELECT about_index AS index FROM late
    UNION SELECT entry_index FROM late JOIN action_result USING (about_index)
    WHERE org_id = ${orgId} AND entry_index < ${start}`;
}

/** A repeat has no row of its own, but it may be the record that used a hold's approval up. */
function findRepeats(
  { db, orgId }: Reader,
  low: number,
  high: number,
): Promise<{ index: bigint; id: string }[]> {
  return db.$queryRaw`
    WITH claim AS MATERIALIZED (
      SELECT index, line::json #>> '{data,gate}' AS gate_id,
        line::json #>> '{data,reported,hold,hold_id}' AS hold_id FROM log_entry
      WHERE org_id = ${orgId} AND index >= ${low} AND index < ${high}
        AND type IN ('decision.amended', 'decision.conflicted')
    )
    SELECT claim.index, hold.id FROM claim JOIN hold USING (gate_id, hold_id)`;
}
