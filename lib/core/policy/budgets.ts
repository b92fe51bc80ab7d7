import type { Budgets, JudgedAction, MoneySums, Policy, Usage } from "@/lib/core/protocol/policy";
import type { Money } from "./read-action";

export const NOTHING_USED: Usage = { deletions: 0, sends: 0, objects: 0, money: {} };

/** Money is reckoned in whole millionths, so that 0.1 and 0.2 make 0.3. */
const MILLION = 1e6;

export function withAction(
  used: Usage,
  { verb, externality, count }: JudgedAction,
  cost: Money,
): Usage {
  return {
    deletions: used.deletions + (verb === "delete" ? count : 0),
    sends: used.sends + (externality === "outbound" ? count : 0),
    objects: used.objects + count,
    money: withMoney(used.money, cost),
  };
}

/** Currencies with no limit of their own share one. They are pooled, which bounds the sums. */
export function withGateMoney(budgets: Budgets, moved: MoneySums, cost: Money): MoneySums {
  const currency = Object.hasOwn(budgets.money, cost.currency) ? cost.currency : "";
  return withMoney(moved, { amount: cost.amount, currency });
}

function withMoney(sums: MoneySums, { amount, currency }: Money): MoneySums {
  if (amount === 0) return sums;
  return { ...sums, [currency]: Math.round(((sums[currency] ?? 0) + amount) * MILLION) / MILLION };
}

export function limitOf({ money, other_money }: Policy["budgets"], currency: string): number {
  return money[currency] ?? other_money;
}

/**
 * Whether each currency's share of its own limit adds up to more than `times`. The sum is an exact
 * fraction, so a session can reach its limit to the cent.
 */
export function passesMoney(budgets: Budgets, money: MoneySums, times: number = 1): boolean {
  const millionths = (amount: number): bigint => BigInt(Math.round(amount * MILLION));
  let numerator = 0n;
  let denominator = 1n;
  for (const [currency, amount] of Object.entries(money)) {
    const limit = millionths(limitOf(budgets, currency));
    if (limit === 0n && amount > 0) return true;
    if (limit <= 0n) continue;
    numerator = numerator * limit + millionths(amount) * denominator;
    denominator *= limit;
  }
  return numerator * millionths(1) > denominator * millionths(times);
}
