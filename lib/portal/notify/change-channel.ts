import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import type { ChannelBody, SavedChannel } from "@/lib/core/protocol/channels-api";
import type { Actor } from "@/lib/core/protocol/entries";
import { now } from "@/lib/portal/db/clock";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { encryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import { accessOf, changedAccess, destinationOf } from "./access";
import { isForPeople } from "./audience";
import { channelSettingsOf, findChannel } from "./read-channels";

const MOST_CHANNELS = 50;
const USUAL_NAMES = { smtp: "Mail", slack: "Slack", push: "Web Push", webhook: null };

/** Changes the channel `id`, or with null adds one, which hears of what is logged from now on. */
export async function saveChannel(
  commit: Commit,
  by: Actor,
  id: string | null,
  body: ChannelBody,
): Promise<SavedChannel> {
  const { db, orgId, platform } = commit;
  const { type } = body;
  const before = id === null ? null : await findChannel(commit, id);
  if (!before) await requireRoom(commit, body);
  else if (before.type !== type) {
    throw new Refusal(
      "invalid_request",
      `type must be ${before.type}, since a channel keeps its type.`,
    );
  }
  if (before) refuseIfChanged("This channel", body.based_on, channelSettingsOf(platform, before));

  const channel = id ?? newId("channel");
  const access = changedAccess(before && accessOf(platform, before), body);
  const destination = destinationOf(access);
  const name = body.name ?? before?.name ?? USUAL_NAMES[type] ?? destination;
  const catchAll = ("catch_all" in body ? body.catch_all : undefined) ?? before?.catchAll ?? true;
  const includeCommand = body.include_command ?? before?.includeCommand ?? false;
  const isDaily = body.daily_checkpoint ?? Boolean(before?.checkpointAt);
  const { index, time } = commit.append("channel.saved", by, {
    channel,
    type,
    name,
    destination,
    catch_all: catchAll,
    include_command: includeCommand,
    daily_checkpoint: isDaily,
  });

  const data = {
    name,
    destination,
    catchAll,
    includeCommand,
    checkpointAt: isDaily ? (before?.checkpointAt ?? now()) : null,
    disabledAt: null,
    encryptedAccess: encryptSecret(platform, channel, JSON.stringify(access)),
  };
  await db.channel.upsert({
    where: { id: channel },
    update: data,
    create: { ...data, id: channel, orgId, type, cursor: index, createdAt: time },
  });
  // The change may be the mend that these were waiting for.
  await db.delivery.updateMany({
    where: { channelId: channel, status: "waiting" },
    data: { dueAt: now() },
  });
  const isNewSecret = !before || ("new_secret" in body && body.new_secret);
  return { id: channel, secret: access.type === "webhook" && isNewSecret ? access.secret : null };
}

export async function removeChannel(commit: Commit, by: Actor, id: string): Promise<void> {
  const { db, orgId } = commit;
  const { name, type } = await findChannel(commit, id);
  commit.append("channel.removed", by, { channel: id, name });
  await db.channel.delete({ where: { id } });
  await db.delivery.updateMany({
    where: { channelId: id, status: "waiting" },
    data: { status: "skipped", error: "The channel was removed." },
  });
  if (type === "push") await db.device.deleteMany({ where: { orgId } });
}

async function requireRoom({ db, orgId }: Commit, body: ChannelBody): Promise<void> {
  const channels = await db.channel.findMany({ where: { orgId }, select: { type: true } });
  if (isForPeople(body)) {
    if (channels.some(({ type }) => type === body.type)) {
      throw new Refusal(
        "already_exists",
        `There is a ${body.type === "smtp" ? "mail server" : "Web Push channel"} already. Change that one, or remove it first.`,
      );
    }
  } else if (channels.filter((channel) => !isForPeople(channel)).length >= MOST_CHANNELS) {
    throw new Refusal(
      "invalid_request",
      `There can be at most ${MOST_CHANNELS} Slack and webhook channels.`,
    );
  }
}
