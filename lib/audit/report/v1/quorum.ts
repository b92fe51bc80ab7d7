// Who could vote on a hold in release 1, and when its approvals were enough.
import type { Authentication } from "./entries";
import type { AppliedRule } from "./entry-parts";

/** What was recorded when the hold opened. */
export interface Terms {
  rules: AppliedRule[];
  requester: string | null;
}

export interface Voter {
  id: string;
  email: string;
  role: string;
  teams: string[];
}

/** A rule that names no team never widens what another rule has narrowed. */
function decidingTeams(rules: AppliedRule[]): string[] {
  return [...new Set(rules.flatMap(({ teams }) => teams))].sort();
}

export function isEntitled(
  { rules, requester }: Terms,
  { id, role, teams }: Voter,
  decision: "approve" | "deny",
): boolean {
  if (role !== "admin" && role !== "reviewer") return false;
  if (!isInAny(teams, decidingTeams(rules))) return false;
  const isExcluded = id === requester && rules.some((rule) => rule.exclude_requester);
  return decision === "deny" || !isExcluded;
}

export function mayApproveBy(rules: AppliedRule[], authentication: Authentication): boolean {
  if (rules.some((rule) => rule.require_passkey)) return authentication === "passkey";
  if (authentication !== "api_token") return true;
  return rules.some((rule) => rule.certain) && rules.every((rule) => rule.allow_api_token);
}

/** `voters` are as they stand now, without those who have left. */
export function tallyVotes(terms: Terms, voters: Voter[]): { counted: Voter[]; isEnough: boolean } {
  const distinct = [...new Map(voters.map((voter) => [voter.id, voter])).values()];
  const counted = distinct.filter((voter) => isEntitled(terms, voter, "approve"));
  const countIn = (teams: string[]): number =>
    counted.filter((voter) => isInAny(voter.teams, teams)).length;
  const givenFor = ({ teams }: AppliedRule): number =>
    teams.length > 0 ? countIn(teams) : Math.min(...narrowestTeams(terms.rules).map(countIn));
  const meetsRules = terms.rules.every((rule) => givenFor(rule) >= rule.approvals);
  return { counted, isEnough: counted.length > 0 && meetsRules };
}

/**
 * Whom a rule with no teams counts. A rule that matched on an unknown value may not be about this
 * action, so its teams must never make up the number.
 */
function narrowestTeams(rules: AppliedRule[]): string[][] {
  const certain = decidingTeams(rules.filter((rule) => rule.certain));
  return certain.length > 0 ? [certain] : rules.map(({ teams }) => teams);
}

function isInAny(teams: string[], wanted: string[]): boolean {
  return wanted.length === 0 || wanted.some((team) => teams.includes(team));
}
