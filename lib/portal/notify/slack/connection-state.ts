import { SECOND } from "@/lib/core/base/time";
import type { ChannelConnection } from "@/lib/core/protocol/channels-api";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";

/** How often a server renews what it says of its socket. */
export const RENEW_AFTER = 10n * SECOND;
/** After this, the server that said it is taken to have died. */
export const STALE_AFTER = 3n * RENEW_AFTER;

/** Slack sends each press to any one socket, so one is enough. */
export async function readConnection(
  { db, orgId }: Reader,
  channel: Channel,
): Promise<ChannelConnection> {
  const row = await db.chatConnection.findFirst({
    where: { orgId, channelId: channel.id, seenAt: { gt: now() - STALE_AFTER } },
    orderBy: [{ isConnected: "desc" }, { seenAt: "desc" }],
  });
  return {
    connected: row?.isConnected ?? false,
    to: row?.workspaceName ?? null,
    error: row?.error ?? null,
  };
}
