import { HOUR, type Micros } from "@/lib/core/base/time";
import type { Budgets, MoneySums } from "@/lib/core/protocol/policy";
import type { Reader } from "@/lib/portal/db/platform";
import { queryRows } from "@/lib/portal/log/commit";
import { Prisma } from "@/prisma/generated/client";

type Row = { gate: string; currency: string; amount: number };

/**
 * By gate: the money that all its sessions were allowed in the hour before `time`.
 * Currencies are pooled as `withGateMoney` pools them.
 */
export async function readGateMoney(
  reader: Reader,
  gates: string[],
  budgets: Budgets,
  time: Micros,
): Promise<Map<string, MoneySums>> {
  const sums = new Map<string, MoneySums>();
  if (gates.length === 0) return sums;
  const statement = Prisma.sql`
    SELECT gate_id AS gate,
      CASE WHEN currency = ANY (${Object.keys(budgets.money)}::text[]) THEN currency ELSE '' END
        AS currency,
      sum(round(amount::numeric, 6))::float8 AS amount
    FROM decision
    WHERE gate_id = ANY (${gates}::text[]) AND amount > 0 AND received_at > ${time - HOUR}::bigint
    GROUP BY 1, 2`;
  for (const { gate, currency, amount } of await queryRows<Row>(reader, statement)) {
    sums.set(gate, { ...sums.get(gate), [currency]: amount });
  }
  return sums;
}
