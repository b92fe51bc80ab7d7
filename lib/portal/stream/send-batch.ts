// One batch of one stream. The channel's row is its lease, so one server sends at a time.
import { Refusal } from "@/lib/core/base/errors";
import { fromMillis, type Micros, SECOND } from "@/lib/core/base/time";
import type { StreamRecord } from "@/lib/core/protocol/stream-api";
import { databaseNow } from "@/lib/portal/db/clock";
import type { Portal } from "@/lib/portal/log/log";
import { accessOf } from "@/lib/portal/notify/access";
import { exportLogs, NotTakenWhole, type OtlpAccess } from "@/lib/portal/notify/otlp/export-logs";
import { LONGEST_RETRY_AFTER, pauseSeconds } from "@/lib/portal/notify/retry-times";
import { ATTEMPT_MS, failureOf } from "@/lib/portal/notify/send";
import { Undelivered } from "@/lib/portal/notify/undelivered";
import type { Channel } from "@/prisma/generated/client";
import { stubOf } from "./make-record";
import { otlpRecordOf } from "./otlp-record";
import { MOST_RECORDS, readRecords } from "./read-records";

/** It outlasts any attempt. After a crash, this long passes before another server sends. */
const LEASE = fromMillis(ATTEMPT_MS) + 10n * SECOND;
/** A time further ahead than this was written before the clock was set back. */
const LONGEST_WAIT = BigInt(LONGEST_RETRY_AFTER) * SECOND + LEASE;
/** A receiver that is back is found within about a minute. */
const LONGEST_PAUSE_SECONDS = 60;
/** What OTLP says not to retry needs a person, whose save or test ends the pause. */
const FINAL_PAUSE_SECONDS = 300;

/** How many records the next batch may have. It halves on a failure, and grows back slowly. */
export interface Pace {
  most: number;
}

type Outcome = Partial<Channel> & { hasMore: boolean };

/** Returns whether to go on at once. */
export async function sendBatch(
  portal: Portal,
  id: string,
  pace: Pace,
  stopping: AbortSignal,
): Promise<boolean> {
  const { db } = portal;
  const channel = await takeLease(portal, id);
  if (!channel) return false;
  let outcome: Outcome = { hasMore: false };
  const failure = await failureOf(portal, stopping, async (signal) => {
    outcome = await sendNext(portal, channel, pace, signal);
  });
  if (failure && !stopping.aborted) {
    pace.most = Math.ceil(pace.most / 2);
    outcome = afterFailure(portal, channel, failure, await databaseNow(portal));
  }
  const { hasMore, ...changes } = outcome;
  const leased = { id, busyUntil: channel.busyUntil };
  // Every save changes the ciphertext. What a former address took is sent to the new one too.
  const { count } = await db.channel.updateMany({
    where: { ...leased, encryptedAccess: channel.encryptedAccess },
    data: { ...changes, busyUntil: 0n },
  });
  if (count === 0) await db.channel.updateMany({ where: leased, data: { busyUntil: 0n } });
  return hasMore;
}

/** By the database's clock, on which all servers agree. */
async function takeLease(portal: Portal, id: string): Promise<Channel | undefined> {
  const time = await databaseNow(portal);
  const [channel] = await portal.db.channel.updateManyAndReturn({
    where: {
      id,
      AND: [
        { OR: [{ busyUntil: { lte: time } }, { busyUntil: { gt: time + 2n * LEASE } }] },
        { OR: [{ dueAt: { lte: time } }, { dueAt: { gt: time + LONGEST_WAIT } }] },
      ],
    },
    data: { busyUntil: time + LEASE },
  });
  return channel;
}

async function sendNext(
  portal: Portal,
  channel: Channel,
  pace: Pace,
  signal: AbortSignal,
): Promise<Outcome> {
  const wanted = { from: Number(channel.cursor), withCommands: channel.includeCommand, ...pace };
  const { size, prev, records } = await readRecords(portal, wanted).catch((error: unknown) => {
    throw error instanceof Refusal ? new Undelivered(error.message) : error;
  });
  if (prev === null || (channel.lastHash !== null && channel.lastHash !== prev)) {
    // Where the two histories part is not known, so only the first entry is sure to leave no gap.
    portal.logger.warn(
      { channel: channel.id },
      "The log does not continue what this channel was sent, so it is sent the whole log again.",
    );
    return { cursor: 0n, lastHash: null, hasMore: true };
  }
  const last = records.at(-1);
  if (!last) return { failures: 0, error: null, hasMore: false };

  const access = accessOf(portal, channel) as OtlpAccess;
  const send = (some: StreamRecord[]): Promise<void> =>
    exportLogs(portal, access, some.map(otlpRecordOf), signal);
  try {
    await send(records);
  } catch (error) {
    if (!(error instanceof NotTakenWhole)) throw error;
    // No reply says which record is at fault, so the batch is halved until that one goes alone.
    pace.most = Math.ceil(records.length / 2);
    if (records.length > 1) return { hasMore: true };
    await send([stubOf(last)]);
    portal.logger.warn(
      { channel: channel.id, index: last.index },
      "The receiver did not take this entry whole, and was sent its index and hashes.",
    );
  }
  pace.most = Math.min(Math.ceil(pace.most * 1.25), MOST_RECORDS);
  return {
    cursor: BigInt(last.index + 1),
    lastHash: last.hash,
    sentAt: await databaseNow(portal),
    failures: 0,
    error: null,
    hasMore: last.index + 1 < size,
  };
}

function afterFailure(
  { settings, logger }: Portal,
  channel: Channel,
  { message, advice: { isFinal, retryAfterSeconds = 0 } }: Undelivered,
  time: Micros,
): Outcome {
  if (message !== channel.error) {
    logger.warn({ channel: channel.id, cause: message }, "A stream of the log has stopped.");
  }
  const failures = channel.failures + 1;
  const seconds = isFinal
    ? FINAL_PAUSE_SECONDS
    : Math.min(pauseSeconds(failures), LONGEST_PAUSE_SECONDS);
  const jitter = 1 + Math.random() / 5;
  const pauseMs = Math.ceil(seconds * settings.notifyTimes.retryUnitMs * jitter);
  const dueAt = time + fromMillis(Math.max(pauseMs, retryAfterSeconds * 1000));
  return { failures, error: message, dueAt, hasMore: false };
}
