// Standard Webhooks 1.0: a body of `type`, `timestamp` and `data`, signed together with its id and
// the time of the attempt.
import { Webhook } from "standardwebhooks";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";
import type { Message } from "./message";
import { isAccepted, post, refusedBy } from "./post";
import { Undelivered } from "./undelivered";

export async function sendWebhook(
  platform: Platform,
  channel: Channel,
  { url, secret }: { url: string; secret: string },
  message: Message,
  signal: AbortSignal,
): Promise<void> {
  const { type, data } = eventOf(message);
  const body = JSON.stringify({ type, timestamp: message.time, data });
  const date = new Date();
  const headers = {
    "Content-Type": "application/json",
    "webhook-id": message.id,
    "webhook-timestamp": Math.floor(date.getTime() / 1000),
    "webhook-signature": new Webhook(secret).sign(message.id, date, body),
  };
  const answer = await post(platform, url, headers, body, signal);
  if (isAccepted(answer)) return;
  if (answer.status !== 410 || !(await disable(platform, channel))) {
    throw refusedBy("The endpoint", answer, false);
  }
  throw new Undelivered(
    "The endpoint answered 410 Gone, so this channel is disabled until an admin saves or tests it.",
    { isFinal: true },
  );
}

/**
 * False if the channel was saved during the attempt, since the answer may be from its former
 * address.
 */
async function disable({ db }: Platform, { id, encryptedAccess }: Channel): Promise<boolean> {
  return (
    (await db.channel.updateMany({ where: { id, encryptedAccess }, data: { disabledAt: now() } }))
      .count > 0
  );
}

function eventOf(message: Message): { type: string; data: object } {
  if (message.kind === "test") return { type: "channel.test", data: {} };
  if (message.kind === "checkpoint") {
    return { type: "log.checkpoint", data: { checkpoint: message.checkpoint } };
  }
  return { type: `hold.${message.kind}`, data: { holds: message.holds } };
}
