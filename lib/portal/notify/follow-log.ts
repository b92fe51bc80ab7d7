import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import { statusAt } from "@/lib/portal/holds/hold-items";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Channel, Hold } from "@/prisma/generated/client";
import { alertDeliveries, alertTypes } from "./alerts";
import { channelHears, memberHears, type News, newsKinds } from "./audience";
import { queueAlerts } from "./queue-alerts";
import { queueNotices, type Notice } from "./queue-notices";
import { readChannels } from "./read-channels";
import { readRecipients } from "./recipients";
import { adapterOf } from "./registry";
import { hearsOutcome } from "./tell-requester";

const PAGE = 1000;
/** With no news a cursor stays put, which saves a write, until this many entries have passed it. */
const LONGEST_LAG = 1000n;

/** Turns a page of the log's first `size` entries into deliveries. */
export async function followLog(
  platform: Platform,
  size: number,
): Promise<{ hasNews: boolean; hasMore: boolean }> {
  const { db, orgId } = platform;
  // A stream follows the log by itself, and its cursor may be far behind.
  const channels = (await readChannels(platform)).filter(
    (one) => adapterOf(one).audience !== "log",
  );
  const from = channels.reduce(
    (least, { cursor }) => (cursor < least ? cursor : least),
    BigInt(size),
  );
  if (from >= size) return { hasNews: false, hasMore: false };
  const stored = await readEntries(
    platform,
    { type: { in: [...Object.keys(newsKinds), ...alertTypes] }, index: { gte: from, lt: size } },
    { take: PAGE },
  );
  const last = stored[PAGE - 1];
  const end = BigInt(last ? last.index + 1 : size);
  if (stored.length === 0 && end - from < LONGEST_LAG) return { hasNews: false, hasMore: false };

  const news = stored.flatMap(({ entry }) =>
    entry && entry.type in newsKinds ? [entry as News] : [],
  );
  const holds = new Map(
    (
      await db.hold.findMany({ where: { orgId, id: { in: news.map(({ data }) => data.hold) } } })
    ).map((hold) => [hold.id, hold]),
  );
  for (const channel of channels.filter(({ cursor }) => cursor < end)) {
    const notices = await noticesOf(
      platform,
      channel,
      channels,
      news.filter(({ index }) => index >= channel.cursor),
      holds,
    );
    const alerts = await alertDeliveries(
      platform,
      channel,
      stored.flatMap(({ index, entry }) => (entry && index >= channel.cursor ? [entry] : [])),
    );
    // The cursor moves with the deliveries or not at all. Of two servers, only one finds it where
    // it was.
    await db.$transaction(async (transaction) => {
      const { count } = await transaction.channel.updateMany({
        where: { id: channel.id, cursor: channel.cursor },
        data: { cursor: end },
      });
      if (count === 0) return;
      await queueNotices({ ...platform, db: transaction }, channel, notices);
      await queueAlerts({ ...platform, db: transaction }, channel, alerts);
    });
  }
  return { hasNews: stored.length > 0, hasMore: end < size };
}

async function noticesOf(
  platform: Platform,
  channel: Channel,
  channels: Channel[],
  news: News[],
  holds: Map<string, Hold>,
): Promise<Notice[]> {
  const { audience } = adapterOf(channel);
  const time = now();
  const current = news.flatMap((entry) => {
    const hold = holds.get(entry.data.hold);
    const isOutcome = audience === "members" && newsKinds[entry.type] === "closed";
    // A program is told everything. A person is not called to a hold that is over.
    return hold && (audience === "program" || isOutcome || statusAt(hold, time) === "pending")
      ? [{ entry, hold }]
      : [];
  });
  if (current.length === 0) return [];
  const members =
    audience === "members"
      ? await platform.db.member.findMany({ where: { orgId: platform.orgId, removedAt: null } })
      : [];
  return (await readRecipients(platform, channel)).flatMap((recipient) => {
    const { member } = recipient;
    const heard = current.filter(({ entry, hold }) =>
      member
        ? memberHears(member, channel, entry, hold, members) ||
          (newsKinds[entry.type] === "closed" && hearsOutcome(member, hold))
        : channelHears(channel, entry, hold, channels),
    );
    return (["opened", "reminded", "closed"] as const)
      .map((kind) => ({
        recipient,
        kind,
        holds: heard
          .filter(({ entry }) => newsKinds[entry.type] === kind)
          .map(({ hold }) => hold.id),
      }))
      .filter((notice) => notice.holds.length > 0);
  });
}
