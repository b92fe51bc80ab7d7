// The developer whose agent waited hears how its hold ended, by every channel that reaches members.
import { fromMillis, type Micros } from "@/lib/core/base/time";
import { visibleLine } from "@/lib/core/wording/action-sentence";
import { shortenMiddle } from "@/lib/core/wording/segments";
import type { Platform } from "@/lib/portal/db/platform";
import { readSummaries, type Summary } from "@/lib/portal/envelopes/read-envelopes";
import type { Channel, Hold, Member } from "@/prisma/generated/client";

const TOLD: Hold["status"][] = ["approved", "denied", "expired"];
const LONGEST_REASON = 300;
const QUOTING_REASON = "The reason quotes the action, so it is shown only in Holdpoint.";

export function hearsOutcome(member: Member, hold: Hold): boolean {
  return (
    member.hearsOutcomes &&
    hold.requesterId === member.id &&
    hold.taskId === null &&
    TOLD.includes(hold.status) &&
    hold.decidedBy !== member.email
  );
}

/** By recipient: the time until which outcomes gather, since one was sent not long ago. */
export async function readQuietTimes(
  { db, settings }: Platform,
  channel: Channel,
  time: Micros,
): Promise<Map<string, Micros>> {
  const quiet = fromMillis(settings.notifyTimes.outcomeQuietMs);
  const recent = await db.delivery.groupBy({
    by: ["recipient"],
    where: {
      channelId: channel.id,
      kind: "closed",
      attempts: { gt: 0 },
      dueAt: { gt: time - quiet, lte: time },
    },
    _max: { dueAt: true },
  });
  return new Map(recent.map(({ recipient, _max }) => [recipient, (_max.dueAt ?? 0n) + quiet]));
}

/** By hold: why its decider decided so, as a sentence. */
export async function readReasons(
  platform: Platform,
  { includeCommand }: Channel,
  holds: Hold[],
): Promise<Map<string, string>> {
  const decided = holds.filter(({ decidedBy, closedReason }) => decidedBy && closedReason);
  const summaries = await readSummaries(
    platform,
    decided.map(({ openedIndex }) => openedIndex),
  );
  return new Map(
    decided.map(({ id, openedIndex, closedReason }) => {
      const reason = shortenMiddle(visibleLine(closedReason ?? ""), LONGEST_REASON);
      const mayShow = includeCommand || !quotesAction(reason, summaries.get(openedIndex));
      return [id, mayShow ? `Reason: “${reason}”` : QUOTING_REASON];
    }),
  );
}

/** People quote the command in their reasons, and a channel may be set to carry none of it. */
function quotesAction(reason: string, kept: Summary | undefined): boolean {
  if (!kept || kept.isErased) return true;
  const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? [];
  const sayable = new Set(wordsIn(kept.operation ?? ""));
  const own = wordsIn(`${kept.summary} ${kept.target ?? ""} ${kept.headline ?? ""}`);
  const unsaid = new Set(own.filter((word) => !sayable.has(word)));
  return wordsIn(reason).some((word) => unsaid.has(word));
}
