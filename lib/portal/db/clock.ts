import { fromMillis, type Micros } from "@/lib/core/base/time";
import { Prisma } from "@/prisma/generated/client";
import type { Reader } from "./platform";

const TRUE_CLOCK = Prisma.sql`(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`;

/** As SQL. It goes on within a transaction. */
export let DATABASE_CLOCK = TRUE_CLOCK;

let lag: Micros = 0n;

/** This server's clock. What is logged takes its time from the commit instead. */
export function now(): Micros {
  return fromMillis(Date.now()) - lag;
}

/** Only for the demo, which makes up a past in its throwaway database before it serves. */
export function runClocksBehind(by: Micros): void {
  lag = by;
  DATABASE_CLOCK = by === 0n ? TRUE_CLOCK : Prisma.sql`(${TRUE_CLOCK} - ${by}::bigint)`;
}

export async function databaseNow({ db }: Reader): Promise<Micros> {
  const [{ clock }] = await db.$queryRaw<[{ clock: Micros }]>`SELECT ${DATABASE_CLOCK} AS clock`;
  return clock;
}
