import { Refusal } from "@/lib/base/errors";
import { knownTime, type Micros, SECOND } from "@/lib/base/time";
import { readEntries } from "@/lib/evidence/read-entries";
import type { Reader } from "@/lib/platform/platform";

/** Clocks that are kept right differ by less. */
const SLACK = 5n * SECOND;

/** A gate seems ahead when it is our own clock that has stepped back, and a 401 would stop it for good. So that is a 503, whenever the database or the log shows it. */
export async function blameClock(reader: Reader, error: unknown, timestamp: string | undefined, judgedAt: Micros): Promise<unknown> {
  if (!(error instanceof Refusal) || error.code !== "stale_timestamp" || BigInt(timestamp ?? 0) * SECOND < judgedAt) return error;
  const [row] = await reader.db.$queryRaw<{ clock: Micros }[]>`SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS clock`;
  const [last] = await readEntries(reader, {}, { order: "desc", take: 1 });
  const laterTimes = { "its database's": row?.clock ?? 0n, "the log's last entry": last?.entry ? knownTime(last.entry.time) : 0n };
  for (const [name, time] of Object.entries(laterTimes)) {
    const behind = time - judgedAt;
    if (behind > SLACK) return new Refusal("clock_ahead", `This server's clock is ${behind / SECOND} seconds behind ${name}, so it cannot judge a timestamp that is ahead of it. Correct the server's clock.`, 1);
  }
  return error;
}
