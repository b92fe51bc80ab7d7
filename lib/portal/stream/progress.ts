import { formatOptionalTime, formatTime, knownTime } from "@/lib/core/base/time";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import { clockOf } from "@/lib/core/protocol/entries";
import { STREAM_TYPE, type StreamProgress } from "@/lib/core/protocol/stream-api";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readCheckpoint } from "@/lib/portal/log/prove";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Channel } from "@/prisma/generated/client";

export function readStreams({ db, orgId }: Reader): Promise<Channel[]> {
  return db.channel.findMany({ where: { orgId, type: STREAM_TYPE } });
}

/** Unverified, so it only says whether to look, and how far behind a stream is. */
export async function readClaimedSize(reader: Reader): Promise<number> {
  return claimedHead(await readCheckpoint(reader))?.size ?? 0;
}

/** By channel id. It is read from the database, so every server gives the same. */
export async function readProgress(reader: Reader): Promise<Map<string, StreamProgress>> {
  const progress = new Map<string, StreamProgress>();
  for (const channel of await readStreams(reader)) {
    const size = await readClaimedSize(reader);
    // A stream that is ahead of a shortened log will begin again.
    const next = channel.cursor > size ? 0 : Number(channel.cursor);
    const [oldest] = await readEntries(reader, { index: { gte: next, lt: size } }, { take: 1 });
    const since = oldest?.entry ? knownTime(clockOf(oldest.entry)) : channel.sentAt;
    const waited = oldest ? now() - (since ?? channel.createdAt) : 0n;
    progress.set(channel.id, {
      next_index: next,
      lag_entries: size - next,
      lag_seconds: Math.max(0, Number(waited) / 1e6),
      sent_at: formatOptionalTime(channel.sentAt),
      error: channel.error,
      next_attempt_at: channel.error && channel.dueAt > now() ? formatTime(channel.dueAt) : null,
    });
  }
  return progress;
}

export async function withProgress(reader: Reader, items: ChannelItem[]): Promise<ChannelItem[]> {
  const progress = await readProgress(reader);
  return items.map((item) => ({ ...item, stream: progress.get(item.id) ?? null }));
}
