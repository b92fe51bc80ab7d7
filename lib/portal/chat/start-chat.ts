// Keeps a socket for each Slack app that a channel names, and says in the database how it stands.
import { newId } from "@/lib/core/base/ids";
import type { Micros } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import type { Portal } from "@/lib/portal/log/log";
import { accessOf } from "@/lib/portal/notify/access";
import { slackApp } from "@/lib/portal/notify/channels/slack-app";
import type { SlackAppAccess } from "@/lib/portal/notify/slack/api";
import { RENEW_AFTER, STALE_AFTER } from "@/lib/portal/notify/slack/connection-state";
import type { SlackSocket } from "./slack-socket";
import { updateMessages } from "./update-messages";

interface Kept {
  socket: SlackSocket;
  holder: string;
  /** What was last written of it, and when. */
  said: string;
  saidAt: Micros;
}

/** Channels with the same tokens share a socket, since Slack allows an app only ten. */
type Apps = Map<string, { access: SlackAppAccess; channels: string[] }>;

export function startChat(portal: Portal): Stop {
  const { logger, settings } = portal;
  const kept = new Map<string, Kept>();

  async function keepSockets(): Promise<void> {
    const apps = await readApps(portal);
    for (const [tokens, one] of kept) {
      if (apps.has(tokens)) continue;
      kept.delete(tokens);
      await close(portal, one);
    }
    for (const [tokens, { access, channels }] of apps) {
      const one = kept.get(tokens) ?? (await open(portal, access));
      kept.set(tokens, one);
      await record(portal, one, channels);
    }
  }

  const pauseMs = 4 * settings.notifyTimes.followMs;
  const stops = [
    repeat("Keeping Slack connected", pauseMs, logger, keepSockets),
    repeat("Updating messages in Slack", pauseMs, logger, async (stopping) => {
      if (kept.size > 0) await updateMessages(portal, stopping);
    }),
  ];
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
    // A row that cannot be deleted now goes stale by itself.
    await Promise.allSettled([...kept.values()].map((one) => close(portal, one)));
  };
}

async function readApps(portal: Portal): Promise<Apps> {
  const apps: Apps = new Map();
  const where = { orgId: portal.orgId, type: slackApp.type };
  for (const channel of await portal.db.channel.findMany({ where, orderBy: { id: "asc" } })) {
    const access = accessOf(portal, channel) as SlackAppAccess;
    const tokens = `${access.botToken} ${access.appToken}`;
    apps.set(tokens, { access, channels: [...(apps.get(tokens)?.channels ?? []), channel.id] });
  }
  return apps;
}

async function open(portal: Portal, access: SlackAppAccess): Promise<Kept> {
  const { SlackSocket } = await import("./slack-socket");
  return { socket: new SlackSocket(portal, access), holder: newId("socket"), said: "", saidAt: 0n };
}

async function close({ db }: Portal, { socket, holder }: Kept): Promise<void> {
  await socket.stop();
  await db.chatConnection.deleteMany({ where: { holder } });
}

async function record({ db, orgId }: Portal, one: Kept, channels: string[]): Promise<void> {
  const { holder, socket } = one;
  const { installation, isConnected, error } = socket.state;
  const said = JSON.stringify([socket.state, channels]);
  const seenAt = now();
  if (said === one.said && seenAt >= one.saidAt && seenAt < one.saidAt + RENEW_AFTER) return;
  const workspace = installation?.workspace ?? null;
  const data = { workspace, workspaceName: installation?.name ?? null, isConnected, error, seenAt };
  for (const channelId of channels) {
    await db.chatConnection.upsert({
      where: { channelId_holder: { channelId, holder } },
      create: { ...data, orgId, channelId, holder },
      update: data,
    });
  }
  const gone = [
    { holder, channelId: { notIn: channels } },
    { seenAt: { lt: seenAt - STALE_AFTER } },
  ];
  await db.chatConnection.deleteMany({ where: { orgId, OR: gone } });
  one.said = said;
  one.saidAt = seenAt;
}
