import { HOUR, type Micros } from "@/lib/core/base/time";
import { NOTHING_USED } from "@/lib/core/policy/budgets";
import type { Usage } from "@/lib/core/protocol/policy";
import type { Reader } from "@/lib/portal/db/platform";
import { keyOf } from "@/lib/portal/decisions/decision-rows";
import { queryRows } from "@/lib/portal/log/commit";
import { Prisma } from "@/prisma/generated/client";

type Row = { gate: string; session: string; currency: string } & Record<
  "deletions" | "sends" | "objects" | "amount",
  number
>;

/**
 * By `keyOf(gate, session)`: what each was allowed in the hour before `time`, or since a person
 * last renewed its allowance.
 */
export async function readUsage(
  reader: Reader,
  sessions: { gate: string; session: string }[],
  time: Micros,
): Promise<Map<string, Usage>> {
  const usages = new Map<string, Usage>();
  if (sessions.length === 0) return usages;
  const statement = Prisma.sql`
    WITH wanted AS MATERIALIZED (
      SELECT gate, asked.session, greatest(${time - HOUR}::bigint, (
        SELECT max(closed_at) FROM hold WHERE gate_id = gate AND hold.session = asked.session
          AND renews_budget AND status = 'approved' AND void_at IS NULL
      )) AS since
      FROM (SELECT DISTINCT * FROM unnest(${sessions.map(({ gate }) => gate)}::text[],
        ${sessions.map(({ session }) => session)}::text[]) AS asked (gate, session)) asked
    )
    SELECT gate, wanted.session, sums.* FROM wanted CROSS JOIN LATERAL (
      SELECT currency,
        coalesce(sum(count) FILTER (WHERE verb = 'delete'), 0)::float8 AS deletions,
        coalesce(sum(count) FILTER (WHERE externality = 'outbound'), 0)::float8 AS sends,
        sum(count)::float8 AS objects,
        coalesce(sum(round(amount::numeric, 6)) FILTER (WHERE amount <> 0), 0)::float8 AS amount
      FROM decision WHERE gate_id = gate AND decision.session = wanted.session
        AND amount IS NOT NULL AND received_at > since GROUP BY currency
    ) sums`;
  const rows = await queryRows<Row>(reader, statement);
  for (const { gate, session, currency, deletions, sends, objects, amount } of rows) {
    const used = usages.get(keyOf(gate, session)) ?? NOTHING_USED;
    const money = amount === 0 ? used.money : { ...used.money, [currency]: amount };
    usages.set(keyOf(gate, session), {
      deletions: used.deletions + deletions,
      sends: used.sends + sends,
      objects: used.objects + objects,
      money,
    });
  }
  return usages;
}
