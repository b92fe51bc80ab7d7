import { HOUR, type Micros } from "@/lib/core/base/time";
import type { Budgets, MoneySums } from "@/lib/core/protocol/policy";
import type { Reader } from "@/lib/portal/db/platform";
import { keyOf } from "@/lib/portal/decisions/decision-rows";
import { Prisma } from "@/prisma/generated/client";
import { amountOf, type Charges, sumCharges } from "./sum-charges";

/** By gate: the money that all its sessions were allowed in the hour before `time`. */
export async function readGateMoney(
  reader: Reader,
  gates: string[],
  budgets: Budgets,
  time: Micros,
): Promise<Map<string, MoneySums>> {
  const window = {
    name: "gate money",
    since: Prisma.sql`${time - HOUR}::bigint`,
    counts: Prisma.sql`gate_id = asked.gate AND amount > 0`,
  };
  const subjects = gates.map((gate) => ({ gate, session: "" }));
  const sums = await sumCharges(reader, window, subjects);
  return new Map([...new Set(gates)].map((id) => [id, pooled(budgets, sums.get(keyOf(id, "")))]));
}

/** Pools currencies as `withGateMoney` does. */
function pooled(budgets: Budgets, byCurrency: Map<string, Charges> = new Map()): MoneySums {
  const pools = new Map<string, bigint>();
  for (const [currency, { millionths }] of byCurrency) {
    const pool = Object.hasOwn(budgets.money, currency) ? currency : "";
    pools.set(pool, (pools.get(pool) ?? 0n) + millionths);
  }
  return Object.fromEntries([...pools].map(([pool, millionths]) => [pool, amountOf(millionths)]));
}
