import type { GrantMoney, GrantTerms } from "@/lib/core/protocol/grant";
import { limits } from "@/lib/core/protocol/limits";

/** The money that a grant may move, from what its held action would. */
export function moneyBounds(cost: { amount: number; currency: string } | null): GrantMoney | null {
  if (!cost?.amount) return null;
  const amount = Number((cost.amount * limits.grantMoneyMultiple).toFixed(6));
  return { amount, each: cost.amount, currency: cost.currency };
}

/** The terms that all these approvers gave. Null if one gave none, or gave another scope. */
export function narrowestTerms(given: (GrantTerms | undefined)[]): GrantTerms | null {
  const [first] = given;
  const agreeing = given.flatMap((one) => (one && one.scope_hash === first?.scope_hash ? one : []));
  if (!first || agreeing.length < given.length) return null;
  const sums = agreeing.map(({ money }) => money);
  return {
    ...first,
    minutes: Math.min(...agreeing.map(({ minutes }) => minutes)),
    uses: Math.min(...agreeing.map(({ uses }) => uses)),
    money: sums.reduce(lesserMoney),
  };
}

function lesserMoney(one: GrantMoney | null, other: GrantMoney | null): GrantMoney | null {
  if (!one || one.currency !== other?.currency) return null;
  const amount = Math.min(one.amount, other.amount);
  return { amount, each: Math.min(one.each, other.each), currency: one.currency };
}
