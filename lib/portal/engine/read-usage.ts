import { HOUR, type Micros } from "@/lib/core/base/time";
import type { Usage } from "@/lib/core/protocol/policy";
import type { Reader } from "@/lib/portal/db/platform";
import { Prisma } from "@/prisma/generated/client";
import { amountOf, type Charges, type Subject, sumCharges } from "./sum-charges";

/**
 * By `keyOf(gate, session)`: what each was allowed in the hour before `time`, or since a person
 * last renewed its allowance.
 */
export async function readUsage(
  reader: Reader,
  sessions: Subject[],
  time: Micros,
): Promise<Map<string, Usage>> {
  const window = {
    name: "usage",
    since: Prisma.sql`greatest(${time - HOUR}::bigint, (
      SELECT max(closed_at) FROM hold WHERE gate_id = asked.gate AND hold.session = asked.session
        AND renews_budget AND status = 'approved' AND void_at IS NULL
    ))`,
    counts: Prisma.sql`
      gate_id = asked.gate AND decision.session = asked.session AND amount IS NOT NULL`,
  };
  const sums = await sumCharges(reader, window, sessions);
  return new Map([...sums].map(([key, byCurrency]) => [key, usageOf(byCurrency)]));
}

function usageOf(byCurrency: Map<string, Charges>): Usage {
  const usage: Usage = { deletions: 0, sends: 0, objects: 0, money: {} };
  for (const [currency, { deletions, sends, objects, millionths }] of byCurrency) {
    usage.deletions += Number(deletions);
    usage.sends += Number(sends);
    usage.objects += Number(objects);
    if (millionths !== 0n) usage.money[currency] = amountOf(millionths);
  }
  return usage;
}
