import { Refusal } from "@/lib/core/base/errors";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import { type Actor, memberRef } from "@/lib/core/protocol/entries";
import type { MemberItem, TeamItem } from "@/lib/core/protocol/people-api";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import { areAlike, nameKey } from "@/lib/portal/search/name-key";
import { findMember, memberItemOf } from "./members";
import { readSso } from "./read-sso";
import { readTeams, readTeamsToShow, requireTeams } from "./read-teams";

export async function listTeams(reader: Reader): Promise<TeamItem[]> {
  const members = await reader.db.member.findMany({
    where: { orgId: reader.orgId, removedAt: null },
    select: { teams: true },
  });
  return (await readTeamsToShow(reader)).map((name) => ({
    name,
    members: members.filter(({ teams }) => teams.includes(name)).length,
  }));
}

export async function createTeam(commit: Commit, by: Actor, name: string): Promise<TeamItem> {
  const namesake = (await readTeams(commit)).find((team) => areAlike(nameKey(team), nameKey(name)));
  if (namesake) {
    const likeness = namesake === name ? "" : ", which this name could be taken for";
    throw new Refusal(
      "already_exists",
      `There already is a team ${JSON.stringify(namesake)}${likeness}.`,
    );
  }
  commit.append("team.created", by, { team: name });
  return { name, members: 0 };
}

/** `rules` are the approval rules in force. */
export async function removeTeam(
  commit: Commit,
  by: Actor,
  name: string,
  rules: ApprovalRule[],
): Promise<void> {
  if (!(await readTeams(commit)).includes(name)) {
    throw new Refusal("not_found", "There is no such team.");
  }
  const rule = rules.find((one) =>
    [one, ...one.reminders].some(({ teams }) => teams.includes(name)),
  );
  if (rule) {
    throw new Refusal(
      "in_use",
      `The approval rule ${JSON.stringify(rule.name)} names this team. Change that rule first.`,
    );
  }
  const mapping = (await readSso(commit))?.groups.find(({ teams }) => teams.includes(name));
  if (mapping) {
    throw new Refusal(
      "in_use",
      `The group ${JSON.stringify(mapping.group)} maps to this team. ` +
        "Change the single sign-on settings first.",
    );
  }
  const members = await commit.db.member.findMany({
    where: { orgId: commit.orgId, removedAt: null, teams: { has: name } },
    orderBy: { email: "asc" },
  });
  for (const { id, teams } of members) {
    await setTeams(
      commit,
      by,
      id,
      teams.filter((team) => team !== name),
    );
  }
  commit.append("team.removed", by, { team: name });
}

/** `teams` are sorted. */
export async function setTeams(
  commit: Commit,
  by: Actor,
  id: string,
  teams: string[],
): Promise<MemberItem> {
  const member = await findMember(commit, id);
  if (isSameTeams(member.teams, teams)) return memberItemOf(member);
  await requireTeams(commit, teams);
  commit.append("member.teams_changed", by, {
    member: memberRef(member),
    from: member.teams,
    to: teams,
  });
  return memberItemOf(await commit.db.member.update({ where: { id: member.id }, data: { teams } }));
}

export function isSameTeams(some: string[], others: string[]): boolean {
  return some.length === others.length && some.every((team, place) => team === others[place]);
}
