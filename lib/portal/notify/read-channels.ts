import { Refusal } from "@/lib/core/base/errors";
import { formatOptionalTime, formatTime } from "@/lib/core/base/time";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";
import { accessOf } from "./access";
import { deliveryItemOf } from "./history";

export function readChannels({ db, orgId }: Reader): Promise<Channel[]> {
  return db.channel.findMany({ where: { orgId }, orderBy: { createdAt: "asc" } });
}

export async function findChannel({ db, orgId }: Reader, id: string): Promise<Channel> {
  const channel = await db.channel.findFirst({ where: { orgId, id } });
  if (!channel) throw new Refusal("not_found", "There is no such channel.");
  return channel;
}

type ChannelSettings = Omit<
  ChannelItem,
  "id" | "type" | "last_delivery" | "disabled_at" | "created_at"
>;

export async function listChannels(platform: Platform): Promise<ChannelItem[]> {
  const items: ChannelItem[] = [];
  for (const channel of await readChannels(platform)) {
    const last = await platform.db.delivery.findFirst({
      where: { channelId: channel.id, triedAt: { not: null }, status: { not: "skipped" } },
      orderBy: { position: "desc" },
    });
    items.push({
      id: channel.id,
      type: channel.type,
      ...channelSettingsOf(platform, channel),
      last_delivery: last && deliveryItemOf(last),
      disabled_at: formatOptionalTime(channel.disabledAt),
      created_at: formatTime(channel.createdAt),
    });
  }
  return items;
}

/** What a channel's form shows, and its save replaces. */
export function channelSettingsOf(platform: Platform, channel: Channel): ChannelSettings {
  const access = channel.type === "smtp" ? accessOf(platform, channel) : null;
  return {
    name: channel.name,
    destination: channel.destination,
    catch_all: channel.catchAll,
    include_command: channel.includeCommand,
    daily_checkpoint: channel.checkpointAt !== null,
    smtp:
      access?.type === "smtp"
        ? {
            host: access.host,
            port: access.port,
            security: access.security,
            from: access.from,
            has_login: access.login !== null,
            certificate: access.certificate,
          }
        : null,
  };
}
