import { fromMillis, SECOND } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Delivery } from "@/prisma/generated/client";
import { compose } from "./compose";
import { readRecipients } from "./recipients";
import { GIVE_UP_AFTER, pauseSeconds } from "./retry-times";
import { ATTEMPT_MS, failureOf, send } from "./send";
import type { Undelivered } from "./undelivered";

/** Longer than an attempt can take. After a crash, this long passes before another server tries. */
const LEASE = fromMillis(ATTEMPT_MS) + 10n * SECOND;

/**
 * Takes the delivery under a lease, unless another server has tried it since `attempts` was read.
 */
export async function attemptDelivery(
  platform: Platform,
  { id, attempts }: Pick<Delivery, "id" | "attempts">,
  stopping: AbortSignal,
): Promise<void> {
  const { db, orgId } = platform;
  const [delivery] = await db.delivery.updateManyAndReturn({
    where: { orgId, id, attempts, status: "waiting", busyUntil: { lte: now() } },
    data: { attempts: attempts + 1, busyUntil: now() + LEASE },
  });
  if (!delivery) return;
  let outcome: Partial<Delivery> = {
    status: "skipped",
    attempts,
    error: "The recipient has been removed.",
  };
  const failure = await failureOf(platform, stopping, async (signal) => {
    const channel = await db.channel.findFirst({ where: { orgId, id: delivery.channelId } });
    const [recipient] = channel ? await readRecipients(platform, channel, delivery.recipient) : [];
    if (channel?.disabledAt) outcome.error = "The channel was disabled.";
    if (!channel || !recipient) return;
    const message = await compose(platform, channel, recipient, delivery);
    if (message) await send(platform, channel, recipient, message, signal);
    outcome = message
      ? {
          status: "sent",
          error: null,
          triedAt: now(),
          ...("holds" in message && { holds: message.holds.map((hold) => hold.id) }),
        }
      : {
          ...outcome,
          error: `It was over, or no longer for this recipient, before it could be sent.${delivery.error ? ` The last attempt: ${delivery.error}` : ""}`,
        };
  });
  if (failure) outcome = stopping.aborted ? {} : afterFailure(delivery, failure);
  await db.delivery.updateMany({
    where: { id, attempts: delivery.attempts, status: "waiting" },
    data: { busyUntil: 0n, ...outcome },
  });
}

function afterFailure(
  { attempts, createdAt }: Delivery,
  { message, advice: { isFinal, retryAfterSeconds = 0 } }: Undelivered,
): Partial<Delivery> {
  const triedAt = now();
  if (isFinal || triedAt - createdAt > GIVE_UP_AFTER) {
    return { status: "failed", error: message, triedAt };
  }
  const after = (seconds: number): bigint => triedAt + fromMillis(Math.ceil(seconds * 1000));
  // Messages that failed together should not all come back together.
  const pause = pauseSeconds(attempts) * (1 + Math.random() / 5);
  return {
    error: message,
    triedAt,
    dueAt: after(Math.max(pause, retryAfterSeconds)),
    busyUntil: after(retryAfterSeconds),
  };
}
