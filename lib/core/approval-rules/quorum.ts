// Who may vote on a hold, and when its approvals are enough. The portal and the verifier both judge
// by this, so a change in what this folder answers for the same entries would fail bundles that
// were exported before it.
import { listed } from "@/lib/core/base/numbers";
import type { AppliedRule } from "@/lib/core/protocol/approval-rule";
import type { Authentication } from "@/lib/core/protocol/entries";
import { type Role, roleMay } from "@/lib/core/protocol/permissions";

/** What was recorded when the hold opened. */
export interface Terms {
  rules: AppliedRule[];
  requester: string | null;
}

export interface Voter {
  id: string;
  role: Role;
  teams: string[];
}

interface Objection {
  code: "forbidden" | "not_yours" | "passkey_required" | "session_required";
  detail: string;
}

/** A rule that names no team never widens what another rule has narrowed. */
export function decidingTeams(rules: AppliedRule[]): string[] {
  return [...new Set(rules.flatMap(({ teams }) => teams))].sort();
}

export function excludedMember({ rules, requester }: Terms): string | null {
  return rules.some((rule) => rule.exclude_requester) ? requester : null;
}

export function isRequesterUnknown({ rules, requester }: Terms): boolean {
  return requester === null && rules.some((rule) => rule.exclude_requester);
}

export function objectionToVoter(
  terms: Terms,
  { id, role, teams }: Voter,
  decision: "approve" | "deny",
): Objection | null {
  if (!roleMay(role, decision)) {
    return { code: "forbidden", detail: `The role ${role} decides no holds.` };
  }
  const deciding = decidingTeams(terms.rules);
  if (!isInAny(teams, deciding)) {
    return {
      code: "not_yours",
      detail: `Only members of ${listed(deciding, "or")} may decide this hold.`,
    };
  }
  if (decision === "approve" && excludedMember(terms) === id) {
    const detail = "Your own agent asked for this, so someone else must approve it.";
    return { code: "not_yours", detail };
  }
  return null;
}

/**
 * A denial releases nothing, so only an approval can be refused for how its giver was
 * authenticated.
 */
export function objectionToMeans(
  rules: AppliedRule[],
  authentication: Authentication,
): Objection | null {
  const strict = rules.find((rule) => rule.require_passkey);
  if (strict && authentication !== "passkey") {
    return {
      code: "passkey_required",
      detail: `The rule “${strict.name}” needs each approval to be signed with a passkey.`,
    };
  }
  const allAllow = (means: "allow_api_token" | "allow_chat"): boolean =>
    rules.some((rule) => rule.certain) && rules.every((rule) => rule[means]);
  if (authentication === "chat" && !allAllow("allow_chat")) {
    return {
      code: "session_required",
      detail: "This hold's approval rules do not allow an approval in chat.",
    };
  }
  if (authentication !== "api_token" || allAllow("allow_api_token")) return null;
  return {
    code: "session_required",
    detail:
      "An API token may not approve this hold, because an agent could read it. " +
      "It may only where a rule matches on known values, and every matching rule allows it.",
  };
}

interface Tally<Counted> {
  /** Those of the voters who are entitled now. */
  counted: Counted[];
  /** For each rule, how many of them it counts. */
  given: number[];
  /** At least this many more people must approve. */
  lacking: number;
}

/** `voters` are as they stand now, without those who have left. */
export function tallyVotes<Counted extends Voter>(terms: Terms, voters: Counted[]): Tally<Counted> {
  const counted = [...new Map(voters.map((voter) => [voter.id, voter])).values()].filter(
    (voter) => objectionToVoter(terms, voter, "approve") === null,
  );
  const countIn = (teams: string[]): number =>
    counted.filter((voter) => isInAny(voter.teams, teams)).length;
  const given = terms.rules.map(({ teams }) =>
    teams.length > 0 ? countIn(teams) : Math.min(...narrowestTeams(terms.rules).map(countIn)),
  );
  return {
    counted,
    given,
    lacking: Math.max(
      0,
      1 - counted.length,
      ...terms.rules.map((rule, position) => rule.approvals - (given[position] ?? 0)),
    ),
  };
}

/**
 * Whom a rule with no teams counts. A rule that matched on an unknown value may not be about this
 * action, so its teams must never make up the number.
 */
function narrowestTeams(rules: AppliedRule[]): string[][] {
  const certain = decidingTeams(rules.filter((rule) => rule.certain));
  return certain.length > 0 ? [certain] : rules.map(({ teams }) => teams);
}

export function isInAny(teams: string[], wanted: string[]): boolean {
  return wanted.length === 0 || wanted.some((team) => teams.includes(team));
}
