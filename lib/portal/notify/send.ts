import type { Platform } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";
import { accessOf } from "./access";
import type { Message } from "./message";
import type { Recipient } from "./recipients";
import { sendMail } from "./send-mail";
import { sendPush } from "./send-push";
import { sendSlack } from "./send-slack";
import { sendWebhook } from "./send-webhook";
import { Undelivered, within } from "./undelivered";
import { letterOf } from "./write-mail";

export const ATTEMPT_MS = 15_000;

export async function send(
  platform: Platform,
  channel: Channel,
  { email, device }: Recipient,
  message: Message,
  signal: AbortSignal,
): Promise<void> {
  const access = accessOf(platform, channel);
  if (access.type === "webhook") return sendWebhook(platform, channel, access, message, signal);
  if (access.type === "slack") return sendSlack(platform, access, message, signal);
  if (access.type === "smtp" && email) {
    return sendMail(access, email, message.id, letterOf(message, platform.url), signal);
  }
  if (access.type === "push" && device) return sendPush(platform, device, message, signal);
  throw new Error(`A channel of the type ${access.type} cannot reach this recipient.`);
}

/** Gives one attempt its time, and returns why it failed, or null. */
export async function failureOf(
  { logger }: Platform,
  signal: AbortSignal,
  attempt: (signal: AbortSignal) => Promise<void>,
): Promise<Undelivered | null> {
  try {
    await within(ATTEMPT_MS, signal, attempt);
    return null;
  } catch (error) {
    if (error instanceof Undelivered) return error;
    logger.error({ error }, "A notification could not be made.");
    return new Undelivered("The portal failed on this message. Its log has the cause.");
  }
}
