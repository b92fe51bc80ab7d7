import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import type { ChannelBody, SavedChannel } from "@/lib/core/protocol/channels-api";
import type { Actor } from "@/lib/core/protocol/entries";
import { now } from "@/lib/portal/db/clock";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import type { Commit } from "@/lib/portal/log/commit";
import { accessOf, encryptAccess } from "./access";
import type { ChannelAdapter } from "./adapter";
import { channelSettingsOf, findChannel, readChannels } from "./read-channels";
import { adapterOf } from "./registry";

const MOST_CHANNELS = 50;

/** Changes the channel `id`, or with null adds one, which hears of what is logged from now on. */
export async function saveChannel(
  commit: Commit,
  by: Actor,
  id: string | null,
  body: ChannelBody,
): Promise<SavedChannel> {
  const { db, orgId, platform } = commit;
  const { type } = body;
  const adapter = adapterOf(body);
  const before = id === null ? null : await findChannel(commit, id);
  if (!before) await requireRoom(commit, adapter);
  else if (before.type !== type) {
    throw new Refusal(
      "invalid_request",
      `type must be ${before.type}, since a channel keeps its type.`,
    );
  }
  if (before) refuseIfChanged("This channel", body.based_on, channelSettingsOf(platform, before));

  const channel = id ?? newId("channel");
  const accessBefore = before && accessOf(platform, before);
  const access = adapter.accessFrom(body, accessBefore);
  const destination = adapter.destinationOf(access);
  const usualName = adapter.audience === "program" ? destination : adapter.words.name;
  const name = body.name ?? before?.name ?? usualName;
  const catchAll = body.catch_all ?? before?.catchAll ?? adapter.audience !== "log";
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
    encryptedAccess: encryptAccess(platform, channel, access),
  };
  await db.channel.upsert({
    where: { id: channel },
    update: data,
    create: { ...data, id: channel, orgId, type, cursor: index, createdAt: time },
  });
  await adapter.onSave?.(commit, channel, body, before === null);
  // The change may be the mend that these were waiting for.
  await db.delivery.updateMany({
    where: { channelId: channel, status: "waiting" },
    data: { dueAt: now() },
  });
  return { id: channel, secret: newSecretOf(adapter, access, accessBefore) };
}

function newSecretOf(adapter: ChannelAdapter, access: unknown, before: unknown): string | null {
  if (!adapter.issuedSecretOf) return null;
  const secret = adapter.issuedSecretOf(access);
  return before !== null && adapter.issuedSecretOf(before) === secret ? null : secret;
}

export async function removeChannel(commit: Commit, by: Actor, id: string): Promise<void> {
  const { db } = commit;
  const channel = await findChannel(commit, id);
  commit.append("channel.removed", by, { channel: id, name: channel.name });
  await db.channel.delete({ where: { id } });
  await db.delivery.updateMany({
    where: { channelId: id, status: "waiting" },
    data: { status: "skipped", error: "The channel was removed." },
  });
  await adapterOf(channel).onRemove?.(commit);
}

async function requireRoom(
  commit: Commit,
  { type, audience, words }: ChannelAdapter,
): Promise<void> {
  const channels = await readChannels(commit);
  if (audience === "members") {
    if (!channels.some((channel) => channel.type === type)) return;
    throw new Refusal(
      "already_exists",
      `There is ${words.one} already. Change that one, or remove it first.`,
    );
  }
  const counted = channels.filter((channel) => adapterOf(channel).audience !== "members");
  if (counted.length >= MOST_CHANNELS) {
    throw new Refusal(
      "invalid_request",
      `There can be at most ${MOST_CHANNELS} channels, besides those that go to each member.`,
    );
  }
}
