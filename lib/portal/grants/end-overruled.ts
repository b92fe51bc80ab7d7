// Each use is checked against the rules in force anyway. But a grant that would no longer cover even
// its own action must not be listed as live, nor come back when the newer rule goes.
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import { areNoStricter, couldApprove } from "@/lib/core/grants/covers";
import { areUnchanged } from "@/lib/core/grants/risk";
import { NOTHING_USED } from "@/lib/core/policy/budgets";
import { matchCustomRules } from "@/lib/core/policy/custom-rules";
import { judge } from "@/lib/core/policy/judge";
import { readAction } from "@/lib/core/policy/read-action";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import { PORTAL } from "@/lib/core/protocol/entries";
import type { Policy } from "@/lib/core/protocol/policy";
import { readControls } from "@/lib/portal/gates/read-controls";
import { findGate } from "@/lib/portal/gates/read-gates";
import type { Commit } from "@/lib/portal/log/commit";
import type { Gate } from "@/prisma/generated/client";
import { endGrant } from "./end-grants";
import { findLiveGrants } from "./grant-rows";
import { type ProvedGrant, proveGrant } from "./prove-grant";

/** Call it after an approval rule is saved or removed, with the rules then in force. */
export function endGrantsAgainstRules(commit: Commit, rules: ApprovalRule[]): Promise<void> {
  return endEach(commit, async ({ given, opening }) => {
    const applied = matchRules(rules, given.gate, opening.matched_on);
    return !areNoStricter(applied, given.approval_rules) || !couldApprove(given, applied);
  });
}

/** Call it after a policy is published. */
export async function endGrantsAgainstPolicy(commit: Commit): Promise<void> {
  const { current, versions } = await readControls(commit);
  await endEach(commit, async (proved) => {
    const { given } = proved;
    const then = versions[given.policy - 1]?.data.policy;
    if (!then) return true;
    const gate = await findGate(commit, given.gate);
    const before = stoppingRules(then, proved, gate);
    const after = stoppingRules(current.policy, proved, gate);
    const lifted = after.filter((rule) => given.rules.includes(rule));
    return (
      after.some((rule) => !before.includes(rule)) || !areUnchanged(lifted, then, current.policy)
    );
  });
}

/** Each holding or denying rule of the grant's own action, were that the first of its session. */
function stoppingRules(policy: Policy, { envelope, opening }: ProvedGrant, gate: Gate): string[] {
  const action = readAction(envelope, gate, { policy });
  const requester = opening.requester?.email ?? null;
  const custom = matchCustomRules(policy.rules, action, { gate, requester });
  const { matched } = judge(policy, action, { pause: null, used: NOTHING_USED, custom });
  // A rule that denies where it held counts as a new one.
  return matched
    .filter(({ effect }) => effect !== "allow")
    .map(({ rule, effect }) => (effect === "deny" ? `denied by ${rule}` : rule));
}

async function endEach(
  commit: Commit,
  isOverruled: (grant: ProvedGrant) => Promise<boolean>,
): Promise<void> {
  for (const row of await findLiveGrants(commit, commit.time)) {
    const proved = await proveGrant(commit, row);
    if (!proved || !(await isOverruled(proved))) continue;
    await endGrant(commit, row, PORTAL, { cause: "rule", reason: null });
  }
}
