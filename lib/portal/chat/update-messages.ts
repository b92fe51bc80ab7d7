// Compares each message with its holds' rows, so no outcome is missed, whichever server recorded
// it and whether or not this one was running.
import { fromMillis, SECOND } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { accessOf } from "@/lib/portal/notify/access";
import { notesOf, readHolds } from "@/lib/portal/notify/compose";
import { pauseSeconds } from "@/lib/portal/notify/retry-times";
import { ATTEMPT_MS, failureOf } from "@/lib/portal/notify/send";
import { callSlack, type SlackAppAccess } from "@/lib/portal/notify/slack/api";
import { escaped } from "@/lib/portal/notify/slack/blocks";
import { LAST_RESULT, layOutHolds, STANDING } from "@/lib/portal/notify/slack/hold-message";
import type { Undelivered } from "@/lib/portal/notify/undelivered";
import type { ChatMessage } from "@/prisma/generated/client";

interface Change {
  id: string;
  shown: string;
  standing: string;
}

const LEASE = fromMillis(ATTEMPT_MS) + 10n * SECOND;
/** For a later report. One that is a warning has a message of its own, whenever it comes. */
const WATCHED_WITH_RESULT = 3600n * SECOND;
/** An approval with no result could get one, or be made void, for ever. */
const WATCHED_AFTER_APPROVAL = 7n * 24n * 3600n * SECOND;
/** About three days of tries. */
const MOST_FAILURES = 440;

export async function updateMessages(portal: Portal, stopping: AbortSignal): Promise<void> {
  const changes = await portal.db.$queryRaw<Change[]>`
    SELECT message.id, message.shown, holds.standing
    FROM chat_message message, LATERAL (
      SELECT ${STANDING} AS standing, bool_or(
        hold.status = 'pending' OR (hold.status = 'approved' AND hold.void_at IS NULL
          AND hold.closed_at > ${now() - WATCHED_AFTER_APPROVAL}
          AND (${LAST_RESULT} IS NULL OR hold.closed_at > ${now() - WATCHED_WITH_RESULT}))
      ) AS can_change
      FROM hold WHERE hold.id = ANY(message.holds)) holds
    WHERE message.org_id = ${portal.orgId} AND message.busy_until <= ${now()}
      AND (holds.standing <> message.shown OR NOT holds.can_change)
    ORDER BY message.failures, message.ts`;
  for (const change of changes) {
    if (stopping.aborted) return;
    const { id, shown, standing } = change;
    if (standing === shown) await portal.db.chatMessage.deleteMany({ where: { id, shown } });
    else await updateMessage(portal, change, stopping);
  }
}

async function updateMessage(
  portal: Portal,
  { id, shown, standing }: Change,
  stopping: AbortSignal,
): Promise<void> {
  const { db, settings } = portal;
  const [message] = await db.chatMessage.updateManyAndReturn({
    where: { id, shown, busyUntil: { lte: now() } },
    data: { busyUntil: now() + LEASE },
  });
  if (!message) return;
  const failure = await failureOf(portal, stopping, (signal) => rewrite(portal, message, signal));
  if (failure && !stopping.aborted) return afterFailure(portal, message, failure);
  // Slack takes about 50 updates a minute, so what changes next waits a little, and goes as one.
  const busyUntil = now() + fromMillis(2 * settings.notifyTimes.retryUnitMs);
  const data = failure ? { busyUntil: 0n } : { shown: standing, failures: 0, busyUntil };
  await db.chatMessage.updateMany({ where: { id }, data });
}

async function rewrite(portal: Portal, message: ChatMessage, signal: AbortSignal): Promise<void> {
  const channel = await portal.db.channel.findUnique({ where: { id: message.channelId } });
  if (!channel) return;
  const kind = message.isReminder ? "reminded" : "opened";
  const holds = await notesOf(portal, channel, kind, await readHolds(portal, message.holds));
  const { title, blocks } = await layOutHolds(portal, channel.id, { kind, holds });
  const { room, ts } = message;
  await callSlack(portal, accessOf(portal, channel) as SlackAppAccess, signal, ({ chat }) =>
    chat.update({ channel: room, ts, text: escaped(title), blocks, parse: "none" }),
  );
}

async function afterFailure(
  { db, settings, logger }: Portal,
  { id, channelId, failures }: ChatMessage,
  { message: cause, advice: { isFinal, retryAfterSeconds } }: Undelivered,
): Promise<void> {
  if (failures === 0) {
    logger.warn({ channel: channelId, cause }, "A message in Slack could not be updated.");
  }
  if (isFinal || failures >= MOST_FAILURES) {
    await db.chatMessage.deleteMany({ where: { id } });
    return;
  }
  const pauseMs = pauseSeconds(failures + 1) * settings.notifyTimes.retryUnitMs;
  const busyUntil = now() + fromMillis(retryAfterSeconds ? retryAfterSeconds * 1000 : pauseMs);
  await db.chatMessage.updateMany({ where: { id }, data: { failures: failures + 1, busyUntil } });
  if (!retryAfterSeconds) return;
  // The limit is the app's, so its other messages wait too.
  await db.chatMessage.updateMany({
    where: { channelId, busyUntil: { lt: busyUntil } },
    data: { busyUntil },
  });
}
