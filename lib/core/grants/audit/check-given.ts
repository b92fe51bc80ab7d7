// Whether a grant is no more than its hold's approvers gave.
import canonicalize from "canonicalize";
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import type { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { knownTime, MINUTE } from "@/lib/core/base/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import { clockOf, type Entry, type EntryData } from "@/lib/core/protocol/entries";
import type { GivenGrant, GrantMoney } from "@/lib/core/protocol/grant";
import type { Budgets } from "@/lib/core/protocol/policy";
import { verbsOf } from "../risk";
import { narrowestTerms } from "../terms";

/** Not read from `limits`, since a released verifier must judge the same for ever. */
const MOST_MINUTES = 480;

/** A hold of the built-in engine. */
export interface SourceHold {
  opening: Entry<"hold.opened">;
  /** The engine's decision to hold it. */
  held: EntryData<"decision.made"> | null;
  /** Each member's latest approval. */
  votes: Map<string, EntryData<"hold.voted">>;
}

export interface Approval extends SourceHold {
  decided: Entry<"hold.decided">;
}

/** What the log shows at that entry. */
export interface Standing {
  access: Pick<VoteAudit, "rules" | "member" | "isEnrolled">;
  revokedTokens: ReadonlySet<string>;
  budgets: Budgets | undefined;
}

export function objectionToGiven(
  entry: Entry<"grant.given">,
  approval: Approval,
  standing: Standing,
): string | null {
  const { data } = entry;
  const { gate, matched_on, approval_rules } = approval.opening.data;
  if (!isOfItsHold(data, approval)) {
    return "gives a grant for another caller, price or rules than its hold's";
  }
  if (!liftsOnlyPassedBudgets(data, approval, standing.budgets)) {
    return "gives a grant that lifts a budget which its hold had not passed";
  }
  if (data.rules.includes(RULES.requested)) {
    return "gives a grant for an action that needs a person each time";
  }
  const current = matchRules(standing.access.rules, gate, matched_on);
  if ([...approval_rules, ...current].some((rule) => rule.forbid_grants)) {
    return "gives a grant that an approval rule forbids";
  }
  return objectionToGivers(data, approval, standing) ?? objectionToTerms(entry, approval);
}

function isOfItsHold(grant: GivenGrant, { opening, held }: Approval): boolean {
  const { gate, engine, requester, session, matched_on, approval_rules } = opening.data;
  const expected = {
    opened: opening.index,
    gate,
    agent: engine?.agent,
    requester: requester?.id ?? null,
    session,
    policy: engine?.policy,
    action: held?.action,
    verbs: verbsOf(matched_on),
    rules: matched_on.rules,
    approval_rules,
  };
  return Object.entries(expected).every(
    ([name, value]) => canonicalize(grant[name as keyof GivenGrant]) === canonicalize(value),
  );
}

/** The log lacks a held action's money, so for that budget its rule must do. */
function liftsOnlyPassedBudgets(
  grant: GivenGrant,
  { held }: Approval,
  budgets: Budgets | undefined,
): boolean {
  return grant.budgets.every((name) => {
    const rule = name === "deletions" ? RULES.deletions : RULES.cumulative;
    if (!grant.rules.includes(rule) || !held?.used || !budgets) return false;
    if (name !== "deletions" && name !== "sends" && name !== "objects") return name === "money";
    return held.used[name] + held.action.count > budgets[name];
  });
}

function objectionToGivers(
  { givers }: GivenGrant,
  { decided, votes }: Approval,
  { access, revokedTokens }: Standing,
): string | null {
  const expected = decided.data.approvers.map(({ id, email }) => ({
    id,
    email,
    role: access.member(id)?.role,
    teams: access.member(id)?.teams.toSorted(),
    api_token: votes.get(id)?.api_token,
    passkey: votes.get(id)?.passkey?.credential ?? null,
  }));
  const named = givers.map((giver) => ({ ...giver, teams: giver.teams.toSorted() }));
  if (canonicalize(named) !== canonicalize(expected)) {
    return "names other givers of a grant than those who approved its hold";
  }
  const hasLostMeans = givers.some(
    ({ passkey, api_token }) =>
      (passkey !== null && !access.isEnrolled(passkey)) ||
      (api_token !== null && revokedTokens.has(api_token)),
  );
  return hasLostMeans ? "gives a grant with a passkey or a token that had been withdrawn" : null;
}

function objectionToTerms(entry: Entry<"grant.given">, { votes }: Approval): string | null {
  const { givers, reach, scope_hash, expires_at, uses, money } = entry.data;
  const given = givers.map(({ id }) => votes.get(id)?.grant);
  const terms = narrowestTerms(given);
  if (terms?.scope_hash !== scope_hash || given.some((one) => one?.reach !== reach)) {
    return "gives a grant whose scope not every approver gave";
  }
  const lasts = knownTime(expires_at) - knownTime(clockOf(entry));
  if (lasts > BigInt(MOST_MINUTES) * MINUTE) return "gives a grant for over 8 hours";
  if (lasts > BigInt(terms.minutes) * MINUTE) {
    return "gives a grant for longer than an approver did";
  }
  if (uses > terms.uses) return "gives a grant for more uses than an approver did";
  return isWithin(money, terms.money) ? null : "gives a grant for more money than an approver did";
}

function isWithin(money: GrantMoney | null, most: GrantMoney | null): boolean {
  if (money === null) return true;
  return (
    money.currency === most?.currency && money.amount <= most.amount && money.each <= most.each
  );
}
