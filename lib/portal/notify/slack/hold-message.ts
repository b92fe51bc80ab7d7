// The app's message about holds. It is laid out afresh whenever one of them changes.
import type { Button, KnownBlock } from "@slack/web-api";
import { counted, listed, number } from "@/lib/core/base/numbers";
import { knownTime } from "@/lib/core/base/time";
import type { HoldDetail, HoldStatus } from "@/lib/core/protocol/inbox-api";
import { resultLines } from "@/lib/core/wording/result-words";
import { shortenMiddle } from "@/lib/core/wording/segments";
import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { Prisma } from "@/prisma/generated/client";
import { callWords, described, headline, type HoldsMessage, originWords } from "../message";
import { deadline, fits, type Layout, marked, plain, plainText } from "./blocks";
import { readHoldForSlack, showWhole } from "./whole-action";

type Note = ReturnType<typeof described>[number];

/** More would fill the channel's screen. */
const MOST_SHOWN = 5;
const LONGEST_STANDING = 500;

const STATUS_WORDS: Record<HoldStatus, string> = {
  pending: "Waiting",
  approved: "Approved",
  denied: "Denied",
  expired: "Expired",
  withdrawn: "Withdrawn",
  resolved_at_gate: "Resolved at the gate",
};

/** For a row of `hold`: the entry of its latest result, or null. */
export const LAST_RESULT = Prisma.sql`(SELECT max(entry_index) FROM action_result
  WHERE org_id = hold.org_id AND about_index = hold.opened_index)`;

/** Over the rows of a message's holds: a hash that changes whenever the message should. */
export const STANDING = Prisma.sql`md5(string_agg(
  concat(hold.status, cardinality(hold.voters), hold.void_at, hold.spent_at, ${LAST_RESULT}),
  ',' ORDER BY hold.id))`;

export async function layOutHolds(
  portal: Portal,
  channelId: string,
  message: HoldsMessage,
): Promise<Layout> {
  const cards: KnownBlock[][] = [];
  let first: HoldDetail | undefined;
  for (const note of described(message).slice(0, MOST_SHOWN)) {
    const hold = await readHoldForSlack(portal, note.id);
    const card = cardOf(channelId, note, hold);
    if (first && !fits([...cards.flat(), ...card])) break;
    first ??= hold;
    cards.push(card);
  }
  const statuses = await readStatuses(portal, message);
  const rest = statuses.slice(cards.length);
  const more = `<${portal.url}/app/holds|And ${number(rest.length)} more>: ${tally(rest)}`;
  const { heading, title } = headingsOf(message, statuses, first);
  return {
    title,
    blocks: [marked(`*${heading}*`), ...cards.flat(), ...(rest.length > 0 ? [marked(more)] : [])],
  };
}

/** In the order of the message's holds. */
async function readStatuses({ db, orgId }: Portal, { holds }: HoldsMessage): Promise<HoldStatus[]> {
  const ids = holds.map(({ id }) => id);
  const rows = await db.hold.findMany({
    where: { orgId, id: { in: ids } },
    select: { id: true, status: true },
  });
  const statuses = new Map(rows.map(({ id, status }) => [id, status]));
  return ids.flatMap((id) => statuses.get(id) ?? []);
}

function headingsOf(
  message: HoldsMessage,
  statuses: HoldStatus[],
  first: HoldDetail | undefined,
): { heading: string; title: string } {
  if (statuses.every((status) => status === "pending")) {
    const title = headline(message);
    return { title, heading: statuses.length > 1 ? title : callWords(message) };
  }
  if (statuses.length === 1 && first) {
    const heading = first.void_at ? "Approval void" : STATUS_WORDS[first.status];
    return { heading, title: heading };
  }
  const heading = `${counted(statuses.length, "hold")}: ${tally(statuses)}`;
  return { heading, title: heading };
}

function tally(statuses: HoldStatus[]): string {
  const parts = Object.entries(STATUS_WORDS).flatMap(([status, words]) => {
    const count = statuses.filter((one) => one === status).length;
    return count > 0 ? [`${number(count)} ${words.toLowerCase()}`] : [];
  });
  return parts.join(", ");
}

function cardOf(channelId: string, note: Note, hold: HoldDetail): KnownBlock[] {
  const { action } = note;
  const isPending = hold.status === "pending";
  const standing = standingOf(hold);
  const isPastDeadline = hold.expires_at !== null && knownTime(hold.expires_at) <= now();
  const texts = [
    `${action.sentence}\n${originWords(action)}`,
    action.stakes,
    action.command && `Command: ${action.command}`,
    isPending && action.needs,
    standing && shortenMiddle(standing, LONGEST_STANDING),
    resultLines(hold, isPastDeadline).join("\n"),
  ];
  const blocks = texts.flatMap((text) => (text ? [plain(text)] : []));
  const link = `<${note.url}|Open the hold>`;
  if (!isPending) return [...blocks, marked(link)];
  const value = JSON.stringify({ channel: channelId, hold: hold.id });
  const button = (action_id: string, text: string): Button => ({
    type: "button",
    action_id,
    text: plainText(text),
    value,
  });
  const mayApprove = "blocks" in showWhole(hold);
  const elements = [
    ...(mayApprove ? [button("approve", "Approve…")] : []),
    button("deny", "Deny…"),
  ];
  return [
    ...blocks,
    marked(`${link}${mayApprove ? "" : " to approve it"} · ${deadline(note)}`),
    { type: "actions", elements },
  ];
}

/** A reason is left out, since people quote the command in it. */
export function standingOf(hold: HoldDetail): string | null {
  const { status, approvals, approval } = hold;
  const votes = approval.votes.filter((vote) => vote.decision === "approve" && vote.counts);
  const approvers = listed([...new Set(votes.map(({ email }) => email))], "and");
  if (status === "pending") {
    if (!approvals?.given) return null;
    return `${approvals.given} of ${approvals.needed} approvals so far, by ${approvers}.`;
  }
  if (status === "approved") {
    return `Approved by ${approvers}.${hold.void_at ? " The approval was made void, unused." : ""}`;
  }
  if (status === "denied") return `Denied by ${hold.decided_by}.`;
  return status === "expired" ? "Expired with no decision." : `${STATUS_WORDS[status]}.`;
}
