import { Refusal } from "@/lib/core/base/errors";
import { formatOptionalTime, formatTime } from "@/lib/core/base/time";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";
import { accessOf } from "./access";
import { deliveryItemOf } from "./history";
import { adapterOf, adapters, knownTypes } from "./registry";

export function readChannels({ db, orgId }: Reader): Promise<Channel[]> {
  return db.channel.findMany({
    where: { orgId, type: { in: knownTypes } },
    orderBy: { createdAt: "asc" },
  });
}

export async function findChannel({ db, orgId }: Reader, id: string): Promise<Channel> {
  const channel = await db.channel.findFirst({ where: { orgId, id, type: { in: knownTypes } } });
  if (!channel) throw new Refusal("not_found", "There is no such channel.");
  return channel;
}

export async function warnOfUnknownTypes({ db, orgId, logger }: Platform): Promise<void> {
  const unknown = await db.channel.findMany({ where: { orgId, type: { notIn: knownTypes } } });
  for (const { id, type } of unknown) {
    logger.warn(
      { channel: id, type },
      "This channel's type needs a newer release. " +
        "Until then it is not listed, and is sent nothing.",
    );
  }
}

type ChannelSettings = Pick<
  ChannelItem,
  "name" | "destination" | "catch_all" | "include_command" | "daily_checkpoint"
>;

export async function listChannels(platform: Platform): Promise<ChannelItem[]> {
  const items: ChannelItem[] = [];
  for (const channel of await readChannels(platform)) {
    // One that was skipped after a failed attempt counts, since the channel has not worked since.
    const last = await platform.db.delivery.findFirst({
      where: { channelId: channel.id, triedAt: { not: null } },
      orderBy: { position: "desc" },
    });
    items.push({
      id: channel.id,
      type: channel.type,
      audience: adapterOf(channel).audience,
      ...channelSettingsOf(platform, channel),
      connection: (await adapterOf(channel).connectionOf?.(platform, channel)) ?? null,
      stream: null,
      last_delivery: last && deliveryItemOf(last),
      disabled_at: formatOptionalTime(channel.disabledAt),
      created_at: formatTime(channel.createdAt),
    });
  }
  return items;
}

/** What a channel's form shows, and its save replaces. */
export function channelSettingsOf(platform: Platform, channel: Channel): ChannelSettings {
  return {
    name: channel.name,
    destination: channel.destination,
    catch_all: channel.catchAll,
    include_command: channel.includeCommand,
    daily_checkpoint: channel.checkpointAt !== null,
    ...shownSettingsOf(platform, channel),
  };
}

/** Each type that shows settings has a field of its name, which is null for other types. */
function shownSettingsOf(platform: Platform, channel: Channel): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const { type, shown } of adapters) {
    if (!shown) continue;
    // Parsing drops whatever the schema does not name, so nothing is shown by mistake.
    settings[type] =
      type === channel.type ? shown.schema.parse(shown.of(accessOf(platform, channel))) : null;
  }
  return settings;
}
