// The ids that an approval rule can name. One with any other id never applies.
import { customRuleId, RULES } from "@/lib/core/protocol/base-pack";
import type { Policy } from "@/lib/core/protocol/policy";
import { isSameRule } from "./match-rules";

const BUILT_IN = [
  RULES.broad,
  RULES.protectedPath,
  RULES.authority,
  RULES.unclassified,
  RULES.deletions,
  RULES.cumulative,
  RULES.gateMoney,
  RULES.requested,
  RULES.anotherRoute,
];

/** The rules by which the built-in engine holds an action, an admin's own first. */
export function holdingRuleIds({ rules }: Pick<Policy, "rules">): string[] {
  return [...rules.filter(({ effect }) => effect === "hold").map(customRuleId), ...BUILT_IN];
}

export function unknownRuleIds(named: string[], known: string[]): string[] {
  return named.filter((name) => !known.some((id) => isSameRule(name, id)));
}

/** A sentence for each of `named` that is none of `known`. */
export function ruleIdWarnings(named: string[], known: string[]): string[] {
  return unknownRuleIds(named, known).map((name) => {
    const meant = known.find((id) => lettersOf(id) === lettersOf(name));
    return (
      `No rule of the policy holds actions as “${name}”, so only a gate's own engine could match it.` +
      (meant ? ` Did you mean ${meant}?` : "")
    );
  });
}

function lettersOf(id: string): string {
  return id.replace(/^.*\/|[^a-z\d]/g, "");
}
