import type { Platform } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import type { Channel } from "@/prisma/generated/client";
import { accessOf } from "./access";
import type { Recipient } from "./adapter";
import type { Message } from "./message";
import { adapterOf } from "./registry";
import { Undelivered, within } from "./undelivered";

export const ATTEMPT_MS = 15_000;

export async function send(
  platform: Portal,
  channel: Channel,
  recipient: Recipient,
  message: Message,
  signal: AbortSignal,
): Promise<void> {
  const access = accessOf(platform, channel);
  await adapterOf(channel).send({ platform, channel, access, recipient, message, signal });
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
