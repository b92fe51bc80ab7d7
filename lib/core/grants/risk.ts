// What the engine's reading of a call means for a grant.
import canonicalize from "canonicalize";
import { passesMoney, withAction } from "@/lib/core/policy/budgets";
import type { Action, Money } from "@/lib/core/policy/read-action";
import type { RuleFacts } from "@/lib/core/protocol/approval-rule";
import { customRuleId, RULES } from "@/lib/core/protocol/base-pack";
import type { Verb } from "@/lib/core/protocol/normalise";
import type { Budgets, Policy, Usage } from "@/lib/core/protocol/policy";

/** The action as judged and, if that differs, as its client described it. */
function readingsOf(action: Action): Action[] {
  return action.correction ? [action, action.correction.described] : [action];
}

/** The larger sum, by either reading. */
export function costOf(action: Action): Money | null {
  const costs = readingsOf(action).flatMap(({ cost }) => cost ?? []);
  return costs.toSorted((one, other) => other.amount - one.amount)[0] ?? null;
}

export function verbsOf({ verb, other_verb, more_verbs = [] }: RuleFacts): Verb[] {
  return [...new Set([verb, other_verb, ...more_verbs].flatMap((one) => one ?? []))];
}

/** One rule stands for three of a session's budgets, so a grant names those that it lifts. */
export function budgetsPassed(budgets: Budgets, action: Action, used: Usage | null): string[] {
  const passed = readingsOf(action).flatMap(({ judged, cost }) => {
    if (!cost || !used) return [];
    const total = withAction(used, judged, cost);
    const counts = (["deletions", "sends", "objects"] as const).filter(
      (name) => total[name] > budgets[name],
    );
    return passesMoney(budgets, total.money) ? [...counts, "money"] : counts;
  });
  return [...new Set(passed)];
}

/** Whether these holding rules mean the same in both policies. An edit may have tightened one. */
export function areUnchanged(rules: string[], then: Policy | undefined, now: Policy): boolean {
  if (!then) return false;
  const textIn = (policy: Policy): unknown =>
    canonicalize(rules.map((rule) => meaningOf(rule, policy) ?? null));
  return textIn(then) === textIn(now);
}

function meaningOf(rule: string, policy: Policy): unknown {
  switch (rule) {
    case RULES.protectedPath:
      return policy.protected_paths;
    case RULES.authority:
      return policy.authority_words;
    case RULES.deletions:
      return policy.budgets.deletions;
    case RULES.cumulative:
    case RULES.gateMoney:
      return policy.budgets;
    default:
      return policy.rules.find((own) => customRuleId(own) === rule)?.when;
  }
}
