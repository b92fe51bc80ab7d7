import { fromMillis, SECOND } from "@/lib/core/base/time";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import type { Delivery } from "@/prisma/generated/client";
import { compose } from "./compose";
import { readRecipients } from "./recipients";
import { GIVE_UP_AFTER, pauseSeconds } from "./retry-times";
import { ATTEMPT_MS, failureOf, send } from "./send";
import type { Undelivered } from "./undelivered";

/** A lease outlasts any attempt. After a crash, this long passes before another server tries. */
const LEASE = fromMillis(ATTEMPT_MS) + 10n * SECOND;

/**
 * Takes the delivery under a lease, unless another server has tried it since `attempts` was read.
 */
export async function attemptDelivery(
  platform: Portal,
  { id, attempts }: Pick<Delivery, "id" | "attempts">,
  stopping: AbortSignal,
): Promise<void> {
  const { db, orgId } = platform;
  const [delivery] = await db.delivery.updateManyAndReturn({
    where: { orgId, id, attempts, status: "waiting", busyUntil: { lte: now() } },
    data: { attempts: attempts + 1, busyUntil: now() + LEASE },
  });
  if (!delivery) return;
  let outcome: Partial<Delivery> = {};
  const failure = await failureOf(platform, stopping, async (signal) => {
    outcome = await deliver(platform, delivery, signal);
  });
  if (failure && !stopping.aborted) outcome = afterFailure(platform, delivery, failure);
  await db.delivery.updateMany({
    where: { id, attempts: delivery.attempts, status: "waiting" },
    data: { busyUntil: 0n, ...outcome },
  });
}

/** Sends the message unless it has lost its point, and returns what to record. */
async function deliver(
  platform: Portal,
  delivery: Delivery,
  signal: AbortSignal,
): Promise<Partial<Delivery>> {
  const { db, orgId } = platform;
  const channel = await db.channel.findFirst({ where: { orgId, id: delivery.channelId } });
  if (channel?.disabledAt) return skipped(delivery, "The channel was disabled.");
  const [recipient] = channel ? await readRecipients(platform, channel, delivery.recipient) : [];
  if (!channel || !recipient) return skipped(delivery, "The recipient has been removed.");
  const message = await compose(platform, channel, recipient, delivery);
  if (!message) {
    return skipped(
      delivery,
      "It was over, or no longer for this recipient, before it could be sent.",
    );
  }
  await send(platform, channel, recipient, message, signal);
  const holds = "holds" in message ? message.holds.map((hold) => hold.id) : delivery.holds;
  return { status: "sent", error: null, triedAt: now(), holds };
}

/** Taking the lease counted an attempt, which was then not made. */
function skipped({ attempts, error }: Delivery, cause: string): Partial<Delivery> {
  const last = error ? ` The last attempt: ${error}` : "";
  return { status: "skipped", attempts: attempts - 1, error: cause + last };
}

function afterFailure(
  { settings }: Platform,
  { attempts, createdAt }: Delivery,
  { message, advice: { isFinal, retryAfterSeconds = 0 } }: Undelivered,
): Partial<Delivery> {
  const triedAt = now();
  if (isFinal || triedAt - createdAt > GIVE_UP_AFTER) {
    return { status: "failed", error: message, triedAt };
  }
  const after = (millis: number): bigint => triedAt + fromMillis(Math.ceil(millis));
  // Messages that failed together should not all come back together.
  const jitter = 1 + Math.random() / 5;
  const pauseMs = pauseSeconds(attempts) * settings.notifyTimes.retryUnitMs * jitter;
  const retryAfterMs = retryAfterSeconds * 1000;
  return {
    error: message,
    triedAt,
    dueAt: after(Math.max(pauseMs, retryAfterMs)),
    busyUntil: after(retryAfterMs),
  };
}
