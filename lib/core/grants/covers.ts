// Whether a call that lies in a grant's scope is also no worse than the action that people saw.
import { objectionToMeans, tallyVotes } from "@/lib/core/approval-rules/quorum";
import type { AppliedRule } from "@/lib/core/protocol/approval-rule";
import { axisValues, RULES } from "@/lib/core/protocol/base-pack";
import type { Authentication } from "@/lib/core/protocol/entries";
import type { GivenGrant, Giver, GrantMoney } from "@/lib/core/protocol/grant";
import { environments } from "@/lib/core/protocol/normalise";
import type { JudgedAction } from "@/lib/core/protocol/policy";

/** How risky an action is, and all that would hold it. */
export type Risk = Pick<GivenGrant, "action" | "verbs" | "rules" | "budgets" | "approval_rules">;

const MILLION = 1_000_000;

export function isNoRiskier(call: Risk, granted: Risk): boolean {
  const isAmong = (some: string[], all: string[]): boolean =>
    some.every((one) => all.includes(one));
  return (
    isNoWorse(call.action, granted.action) &&
    isAmong(call.verbs, [...granted.verbs, "read"]) &&
    !call.rules.includes(RULES.requested) &&
    isAmong(call.rules, granted.rules) &&
    isAmong(call.budgets, granted.budgets) &&
    areNoStricter(call.approval_rules, granted.approval_rules)
  );
}

/** Verbs have no order, so any other than a read counts as worse. */
export function isNoWorse(call: JudgedAction, granted: JudgedAction): boolean {
  const isWithin = (order: readonly string[], name: keyof JudgedAction): boolean =>
    order.indexOf(String(call[name])) <= order.indexOf(String(granted[name]));
  return (
    (call.verb === granted.verb || call.verb === "read") &&
    isWithin(axisValues.reversibility, "reversibility") &&
    isWithin(axisValues.blast_radius, "blast_radius") &&
    isWithin(axisValues.externality, "externality") &&
    isWithin(environments, "environment") &&
    call.count <= granted.count
  );
}

/** Each of `rules` applied to the granted hold too, asks no more than it did, and allows grants. */
export function areNoStricter(rules: AppliedRule[], granted: AppliedRule[]): boolean {
  return rules.every((rule) => {
    const was = granted.find(({ id }) => id === rule.id);
    if (!was || rule.forbid_grants) return false;
    const keepsTeams =
      rule.teams.length === 0 ||
      (was.teams.length > 0 && was.teams.every((team) => rule.teams.includes(team)));
    return (
      keepsTeams &&
      rule.approvals <= was.approvals &&
      (was.exclude_requester || !rule.exclude_requester) &&
      (was.require_passkey || !rule.require_passkey) &&
      (rule.allow_api_token || !was.allow_api_token)
    );
  });
}

/** Fewer rules can ask for more: with none, for one, an API token may approve nothing. */
export function couldApprove(
  { givers, requester }: Pick<GivenGrant, "givers" | "requester">,
  rules: AppliedRule[],
): boolean {
  const { counted, lacking } = tallyVotes({ rules, requester }, givers);
  return lacking === 0 && counted.every((giver) => !objectionToMeans(rules, meansOf(giver)));
}

function meansOf({ passkey, api_token }: Giver): Authentication {
  if (passkey !== null) return "passkey";
  return api_token === null ? "password" : "api_token";
}

/** All that a grant would have moved with this cost, or null if it may not move that. */
export function movedWith(
  bounds: GrantMoney | null,
  moved: number,
  cost: { amount: number; currency: string } | null,
): number | null {
  if (!cost?.amount) return moved;
  if (bounds?.currency !== cost.currency || cost.amount > bounds.each) return null;
  const total = Math.round((moved + cost.amount) * MILLION) / MILLION;
  return total <= bounds.amount ? total : null;
}
