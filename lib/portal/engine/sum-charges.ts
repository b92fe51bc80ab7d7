// Sums what was charged in a sliding window. A commit keeps its sums for the next, which reads only
// the decisions that have entered or left the window since, so a busy hour costs no more than a
// quiet one. That is exact, since entry times always rise and a decision's charge never changes.
import type { Micros } from "@/lib/core/base/time";
import type { Reader } from "@/lib/portal/db/platform";
import { keyOf } from "@/lib/portal/decisions/decision-rows";
import { Commit, queryRows } from "@/lib/portal/log/commit";
import { Prisma } from "@/prisma/generated/client";

const MEASURES = ["deletions", "sends", "objects", "millionths"] as const;
/** The one that was used longest ago makes room, and is summed afresh if it is asked for again. */
const MOST_KEPT = 10_000;

/** Whole numbers, so that taking a charge away leaves no rounding behind. */
export type Charges = Record<(typeof MEASURES)[number], bigint>;

/** Each piece of SQL may name `asked.gate` and `asked.session`. */
export interface Window {
  name: string;
  /** The time after which a decision counts. */
  since: Prisma.Sql;
  /** The decisions that count. With a range of `received_at`, they must be a range of an index. */
  counts: Prisma.Sql;
}

export interface Subject {
  gate: string;
  session: string;
}

/** Of the decisions after `since`, up to and including `until`. */
interface Tally {
  since: Micros;
  until: Micros;
  byCurrency: Map<string, Charges>;
}

interface Change extends Record<keyof Charges, string> {
  key: string;
  since: Micros;
  /** If not, the sums are whole, and replace the earlier ones. */
  slides: boolean;
  /** Null if nothing entered or left. */
  currency: string | null;
}

/**
 * By `keyOf(gate, session)`, then by currency. A commit must have stored each decision that it has
 * appended so far.
 */
export async function sumCharges(
  reader: Reader,
  window: Window,
  subjects: Subject[],
): Promise<Map<string, Map<string, Charges>>> {
  if (subjects.length === 0) return new Map();
  const isCommit = reader instanceof Commit;
  const kept = isCommit ? reader.lasting<Tally>(window.name) : new Map<string, Tally>();
  const until = isCommit ? reader.tip.lastTime : 0n;
  const asked = new Map(subjects.map((one) => [keyOf(one.gate, one.session), one]));
  const changes = await queryRows<Change>(reader, changesSql(window, asked, kept));

  const tallies = new Map<string, Tally>();
  for (const change of changes) {
    const { key, since, slides } = change;
    const earlier = slides ? kept.get(key)?.byCurrency : undefined;
    const tally = tallies.get(key) ?? { since, until, byCurrency: new Map(earlier) };
    applyChange(tally, change);
    tallies.set(key, tally);
  }
  for (const [key, tally] of tallies) {
    kept.delete(key);
    kept.set(key, tally);
  }
  for (const key of kept.keys()) {
    if (kept.size <= MOST_KEPT) break;
    kept.delete(key);
  }
  return new Map([...tallies].map(([key, { byCurrency }]) => [key, byCurrency]));
}

/** By way of text, which rounds only once. */
export function amountOf(millionths: bigint): number {
  return Number(`${millionths}e-6`);
}

function applyChange({ byCurrency }: Tally, change: Change): void {
  const { currency } = change;
  if (currency === null) return;
  const sums = { deletions: 0n, sends: 0n, objects: 0n, millionths: 0n };
  Object.assign(sums, byCurrency.get(currency));
  for (const measure of MEASURES) sums[measure] += BigInt(change[measure]);
  if (MEASURES.some((measure) => sums[measure] !== 0n)) byCurrency.set(currency, sums);
  else byCurrency.delete(currency);
}

/**
 * A window starts afresh if it has moved past all that was summed, or has moved back, as when a
 * renewal is voided or the clock is set back.
 */
function changesSql(
  { since, counts }: Window,
  asked: Map<string, Subject>,
  kept: Map<string, Tally>,
): Prisma.Sql {
  const rows = [...asked].map(([key, { gate, session }]) => {
    const tally = kept.get(key);
    const summed = tally && { old_since: String(tally.since), old_until: String(tally.until) };
    return { key, gate, session, ...summed };
  });
  // OFFSET 0 keeps each span a range of the index, whatever the planner knows of the table.
  return Prisma.sql`
    WITH windows AS MATERIALIZED (
      SELECT *, ${since} AS since FROM json_to_recordset(${JSON.stringify(rows)}::json)
        AS asked (key text, gate text, session text, old_since bigint, old_until bigint)
    )
    SELECT key, since, slides, sums.*
    FROM (SELECT *, (since BETWEEN old_since AND old_until) IS TRUE AS slides FROM windows) asked
    LEFT JOIN LATERAL (
      SELECT currency,
        coalesce(sum(sign * count) FILTER (WHERE verb = 'delete'), 0)::text AS deletions,
        coalesce(sum(sign * count) FILTER (WHERE externality = 'outbound'), 0)::text AS sends,
        sum(sign * count)::text AS objects,
        sum(sign * round(amount::numeric * 1000000))::text AS millionths
      FROM (VALUES
        (1, CASE WHEN slides THEN old_until ELSE since END, 9223372036854775807),
        (-1, CASE WHEN slides THEN old_since ELSE since END, since)
      ) AS span (sign, after, until)
      CROSS JOIN LATERAL (
        SELECT currency, verb, externality, count, amount FROM decision
        WHERE ${counts} AND received_at > after AND received_at <= until OFFSET 0
      ) charged
      GROUP BY currency
    ) sums ON true`;
}
