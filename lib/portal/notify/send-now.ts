// Messages that someone waits for. Each gets one attempt, whose outcome goes into the reply and the
// history.
import { formatTime } from "@/lib/core/base/time";
import type { TestResult } from "@/lib/core/protocol/channels-api";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import type { Channel } from "@/prisma/generated/client";
import type { Recipient } from "./adapter";
import { newDelivery } from "./queue-notices";
import { readRecipients } from "./recipients";
import { failureOf, send } from "./send";

/**
 * A test of a channel for members goes only to the one who asked, and with `device` only to that
 * device. A test enables a disabled channel again.
 */
export async function testChannel(
  platform: Portal,
  channel: Channel,
  { member, device }: { member: string; device?: string },
  signal: AbortSignal,
): Promise<TestResult> {
  if (channel.disabledAt !== null) {
    await platform.db.channel.updateMany({ where: { id: channel.id }, data: { disabledAt: null } });
  }
  const recipients = (
    await readRecipients(platform, { ...channel, disabledAt: null }, device)
  ).filter((recipient) => !recipient.member || recipient.member.id === member);
  if (recipients.length === 0) {
    return { delivered: false, error: "A test goes to your own devices, and you have none." };
  }
  const test = (recipient: Recipient): Promise<string | null> =>
    sendNow(platform, channel, recipient, "test", signal, (id, limit) =>
      send(platform, channel, recipient, { id, kind: "test", time: formatTime(now()) }, limit),
    );
  const error = (await Promise.all(recipients.map(test))).find((one) => one !== null) ?? null;
  return { delivered: error === null, error };
}

/** Returns why it failed, or null. */
export async function sendNow(
  platform: Platform,
  channel: Channel,
  recipient: Recipient,
  kind: "test" | "invitation",
  signal: AbortSignal,
  attempt: (id: string, signal: AbortSignal) => Promise<void>,
): Promise<string | null> {
  const delivery = newDelivery(channel, recipient, kind);
  const error =
    (await failureOf(platform, signal, (limit) => attempt(delivery.id, limit)))?.message ?? null;
  // The caller must still learn the outcome, and an invitation's link is in no other reply.
  await platform.db.delivery
    .create({
      data: { ...delivery, status: error ? "failed" : "sent", error, attempts: 1, triedAt: now() },
    })
    .catch((fault: unknown) =>
      platform.logger.warn({ error: fault }, "A delivery could not be recorded."),
    );
  return error;
}
