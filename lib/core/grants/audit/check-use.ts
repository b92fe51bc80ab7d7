// Whether a grant covered the call that used it, as far as the entries alone can show.
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import { customRuleId, RULES } from "@/lib/core/protocol/base-pack";
import { clockOf, type Entry, type EntryData } from "@/lib/core/protocol/entries";
import type { GivenGrant, GrantUse } from "@/lib/core/protocol/grant";
import type { Effect, Policy } from "@/lib/core/protocol/policy";
import { areNoStricter, couldApprove, isNoRiskier, isNoWorse, movedWith } from "../covers";
import { areUnchanged, budgetsPassed, verbsOf } from "../risk";
import type { KnownGrant } from "./grant-ledger";

type Decision = EntryData<"decision.made">;

/** What is in force at the use. `then` is the policy under which its grant's hold opened. */
export interface InForce {
  policy: Policy;
  then: Policy | undefined;
  rules: ApprovalRule[];
}

/** Sums are rounded to millionths. */
const ROUNDING = 1e-6;

export function objectionToUse(
  entry: Entry<"decision.made">,
  use: GrantUse,
  known: KnownGrant,
  inForce: InForce,
): string | null {
  const { gate, agent, session } = entry.data;
  const { closing } = known;
  const grant = known.entry.data;
  if (closing?.cause === "used_up" || use.use > grant.uses) {
    return "uses a grant more often than it allows";
  }
  if (closing) return `uses a grant that entry ${closing.entry} had ended`;
  if (grant.expires_at <= clockOf(entry)) return "uses a grant after its time";
  if (gate !== grant.gate || agent !== grant.agent || session !== grant.session) {
    return "uses the grant of another gate, credential or session";
  }
  if (use.scope_hash !== grant.scope_hash) return "uses a grant for another scope";
  if (use.use !== known.uses + 1) {
    return `counts itself as use ${use.use} of a grant, but ${known.uses} come before it`;
  }
  if (!isWithinMoney(entry.data, use.moved ?? 0, known)) {
    return "moves more money than its grant allows, or counts less than it moved";
  }
  return objectionToRisk(entry.data, grant, inForce);
}

/** `moved` may rise by more than was charged, since it counts the larger of a call's readings. */
function isWithinMoney({ charged }: Decision, moved: number, known: KnownGrant): boolean {
  const { money } = known.entry.data;
  const least = movedWith(money, known.moved, charged);
  const most = Math.min(money?.amount ?? 0, known.moved + (money?.each ?? 0) + ROUNDING);
  return least !== null && least <= moved && moved <= most;
}

function objectionToRisk(call: Decision, grant: GivenGrant, inForce: InForce): string | null {
  const { action, matched_on, charged, used, gate } = call;
  const { policy, then } = inForce;
  if (!isNoWorse(action, grant.action)) return "uses a grant for a worse action than it covers";
  const rules = [...new Set([...(matched_on?.rules ?? []), ...stoppingRules(call, policy)])];
  const isLifted = rules.every((rule) => grant.rules.includes(rule));
  if (!matched_on || !isLifted || isDenied(call, policy) || !areUnchanged(rules, then, policy)) {
    return "uses a grant against a rule that it did not lift";
  }
  const approval_rules = matchRules(inForce.rules, gate, matched_on);
  if (
    !areNoStricter(approval_rules, grant.approval_rules) ||
    !couldApprove(grant, approval_rules)
  ) {
    return "uses a grant against an approval rule that it did not meet";
  }
  const reading = { judged: action, cost: charged, envelope: {}, isRequested: false };
  const budgets = budgetsPassed(policy.budgets, reading, used);
  const risk = { action, verbs: verbsOf(matched_on), rules, budgets, approval_rules };
  return isNoRiskier(risk, grant) ? null : "uses a grant for a verb or past a budget that it lacks";
}

function stoppingRules({ matched }: Decision, policy: Policy): string[] {
  return matched.filter((rule) => ownEffect(rule, policy) !== "allow");
}

/** The systemic rule only holds where a value was assumed, and otherwise denies. */
function isDenied({ matched }: Decision, policy: Policy): boolean {
  if (matched.includes(RULES.systemic) && !matched.includes(RULES.unclassified)) return true;
  return matched.some((rule) => ownEffect(rule, policy) === "deny");
}

function ownEffect(rule: string, { rules }: Policy): Effect | undefined {
  return rules.find((own) => customRuleId(own) === rule)?.effect;
}
