import { Refusal } from "@/lib/core/base/errors";
import { knownTime, type Micros, SECOND } from "@/lib/core/base/time";
import { limits } from "@/lib/core/protocol/limits";
import { databaseNow } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readEntries } from "@/lib/portal/log/read-entries";

/** Clocks that are kept right differ by less. */
const SLACK = 5n * SECOND;

/**
 * A gate seems off when it is our own clock that has stepped, and a 401 would stop it for good. So
 * that is a 503, whenever the database or the log shows it.
 */
export async function blameClock(
  reader: Reader,
  error: unknown,
  timestamp: string | undefined,
  judgedAt: Micros,
): Promise<unknown> {
  if (!(error instanceof Refusal) || error.code !== "stale_timestamp") return error;
  const sent = BigInt(timestamp ?? 0);
  const [last] =
    sent * SECOND > judgedAt ? await readEntries(reader, {}, { order: "desc", take: 1 }) : [];
  const clock = await databaseNow(reader);
  if (
    distance(clock, judgedAt) > SLACK &&
    distance(clock / SECOND, sent) <= limits.clockSkewSeconds
  ) {
    return ownFault(judgedAt, clock, "its database's");
  }
  // An entry has its time from the database, so it tells more only when that clock has stepped back
  // too.
  const logged = last?.entry ? knownTime(last.entry.time) : 0n;
  return logged - judgedAt > SLACK && logged - clock > SLACK
    ? ownFault(judgedAt, logged, "the log's last entry")
    : error;
}

function ownFault(own: Micros, other: Micros, name: string): Refusal {
  const offset = `${distance(own, other) / SECOND} seconds ${own < other ? "behind" : "ahead of"}`;
  return new Refusal(
    "clock_skew",
    `This server's clock is ${offset} ${name}, so it cannot judge this timestamp. Correct the server's clock.`,
    1,
  );
}

function distance(one: bigint, other: bigint): bigint {
  return one > other ? one - other : other - one;
}
