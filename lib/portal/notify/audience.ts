// Who hears of what. Nothing here reads the database or the clock.
import { isInAny, tallyVotes } from "@/lib/core/approval-rules/quorum";
import type { Entry } from "@/lib/core/protocol/entries";
import { roleMay } from "@/lib/core/protocol/permissions";
import { remindersOf, termsOf } from "@/lib/portal/holds/project-hold";
import type { Channel, Hold, Member } from "@/prisma/generated/client";
import { adapterOf } from "./registry";

export const newsKinds = {
  "hold.opened": "opened",
  "hold.reminded": "reminded",
  "hold.decided": "closed",
  "hold.expired": "closed",
  "hold.withdrawn": "closed",
  "hold.resolved_at_gate": "closed",
} as const;

export type News = Entry<keyof typeof newsKinds>;
type Listener = Pick<Member, "id" | "role" | "teams">;

/** `channels` is every channel that exists now. */
export function channelHears(
  channel: Channel,
  news: News,
  hold: Hold,
  channels: Channel[],
): boolean {
  const isFirst = hearsFirst(channel, hold, channels);
  if (news.type === "hold.opened") return isFirst;
  if (news.type === "hold.reminded") {
    return news.data.channels.includes(channel.id) || (news.data.first_audience && isFirst);
  }
  return adapterOf(channel).audience === "program" && heardOf(channel, hold, channels);
}

/** Whether a room or a program was told of the hold when it opened, or by a reminder. */
export function heardOf(channel: Channel, hold: Hold, channels: Channel[]): boolean {
  const wasReminded = remindersOf(termsOf(hold).rules, hold.openedAt).some(
    ({ channels, dueAt }) => channels.includes(channel.id) && dueAt <= (hold.closedAt ?? 0n),
  );
  return wasReminded || hearsFirst(channel, hold, channels);
}

function hearsFirst(channel: Channel, hold: Hold, channels: Channel[]): boolean {
  const { rules } = termsOf(hold);
  // A rule that matched on an unknown value may not be about this action, so it silences no
  // catch-all. Nor does a disabled channel.
  const isRouted = rules.some(
    (rule) =>
      rule.certain &&
      channels.some(({ id, disabledAt }) => disabledAt === null && rule.channels.includes(id)),
  );
  return (
    rules.some((rule) => rule.channels.includes(channel.id)) || (channel.catchAll && !isRouted)
  );
}

/** Admins also hear of a hold that too few people can approve, since only they can mend that. */
export function memberHears(
  member: Listener,
  channel: Channel,
  news: News,
  hold: Hold,
  members: Listener[],
): boolean {
  if (news.type === "hold.opened") {
    return (
      awaits(hold, member) &&
      (isInDecidingTeam(member, hold) ||
        (member.role === "admin" && tallyVotes(termsOf(hold), members).lacking > 0))
    );
  }
  if (news.type !== "hold.reminded" || !awaits(hold, member)) return false;
  const { first_audience, teams, channels } = news.data;
  return (
    teams.some((team) => member.teams.includes(team)) ||
    ((first_audience || channels.includes(channel.id)) && isInDecidingTeam(member, hold))
  );
}

export function awaits(hold: Hold, member: Listener): boolean {
  return (
    roleMay(member.role, "decide") &&
    !hold.voters.includes(member.id) &&
    hold.excludedId !== member.id
  );
}

export function isInDecidingTeam(member: Listener, { teams }: Hold): boolean {
  return isInAny(member.teams, teams);
}

export function keepsCheckpoints({ role }: Listener): boolean {
  return role === "admin" || role === "auditor";
}
