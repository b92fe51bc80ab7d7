import { matchRules } from "@/lib/core/approval-rules/match-rules";
import { listed } from "@/lib/core/base/numbers";
import { knownTime } from "@/lib/core/base/time";
import { couldApprove, isNoRiskier, movedWith, type Risk } from "@/lib/core/grants/covers";
import { mayBeCovered } from "@/lib/core/grants/grantable";
import { areUnchanged, budgetsPassed, costOf, verbsOf } from "@/lib/core/grants/risk";
import { scopeHash, scopeOf } from "@/lib/core/grants/scope";
import type { Controls } from "@/lib/core/policy/controls";
import type { Judgement, RuleVerdict } from "@/lib/core/policy/judge";
import type { RuleFacts } from "@/lib/core/protocol/approval-rule";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { GrantUse } from "@/lib/core/protocol/grant";
import type { Usage } from "@/lib/core/protocol/policy";
import { now } from "@/lib/portal/db/clock";
import { findLiveGrants } from "@/lib/portal/grants/grant-rows";
import { type ProvedGrant, proveGrant, proveUsage } from "@/lib/portal/grants/prove-grant";
import { readRules } from "@/lib/portal/holds/approval-rules";
import type { Commit } from "@/lib/portal/log/commit";
import { holdingFacts } from "./hold-action";
import type { Request } from "./read-request";

/**
 * For a call that would be held. If a grant covers it, this takes one use of that grant, and the
 * caller must log the decision without refusing.
 */
export async function useGrant(
  commit: Commit,
  request: Request,
  judgement: Judgement,
  controls: Controls,
  used: Usage,
): Promise<(RuleVerdict & { use: GrantUse; facts: RuleFacts }) | null> {
  const { caller, session, action } = request;
  const gateId = caller.gate.id;
  // A rule that could not be evaluated might have said anything.
  if (judgement.matched.some(({ error }) => error !== undefined)) return null;
  const rows = await findLiveGrants(commit, commit.time, { gateId, session });
  if (rows.length === 0) return null;

  const { policy } = controls.current;
  const facts = holdingFacts(request, judgement);
  const risk: Risk = {
    action: action.judged,
    verbs: verbsOf(facts),
    rules: facts.rules,
    budgets: budgetsPassed(policy.budgets, action, used),
    approval_rules: matchRules(await readRules(commit), gateId, facts),
  };
  for (const row of rows) {
    const proved = await proveGrant(commit, row);
    if (!proved || !covers(proved, request, risk)) continue;
    const { given } = proved;
    const then = controls.versions[given.policy - 1]?.data.policy;
    if (!areUnchanged(risk.rules, then, policy)) continue;
    const usage = await proveUsage(commit, row, given);
    if (!usage || usage.used >= given.uses) continue;
    const moved = movedWith(given.money, usage.moved, costOf(action));
    // The deadline must be ahead by both clocks.
    const expiresAt = knownTime(given.expires_at);
    if (moved === null || expiresAt <= commit.time || expiresAt <= now()) continue;

    const use = usage.used + 1;
    await commit.db.grant.update({ where: { id: row.id }, data: { usesLeft: given.uses - use } });
    const emails = given.givers.map(({ email }) => email);
    return {
      verdict: "allow",
      rule: RULES.granted,
      reason: `${listed(emails, "and")} gave a grant that covers this action.`,
      use: { id: given.grant, scope_hash: given.scope_hash, use, ...(moved > 0 && { moved }) },
      facts,
    };
  }
  return null;
}

function covers({ given, salt }: ProvedGrant, request: Request, risk: Risk): boolean {
  const { caller, session, action } = request;
  const envelope = request.envelope.value;
  const asker = { gate: caller.gate.id, agent: caller.agent?.id ?? null, session };
  const scope = scopeOf(envelope, given.reach, asker);
  return (
    scope !== null &&
    scopeHash(salt, scope) === given.scope_hash &&
    mayBeCovered(envelope, action, given.reach) &&
    isNoRiskier(risk, given) &&
    couldApprove(given, risk.approval_rules)
  );
}
