import { fromMillis, type Micros } from "@/lib/core/base/time";
import { Prisma } from "@/prisma/generated/client";
import type { Reader } from "./platform";

/** As SQL. It goes on within a transaction. */
export const DATABASE_CLOCK = Prisma.sql`(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`;

/** This server's clock. What is logged takes its time from the commit instead. */
export function now(): Micros {
  return fromMillis(Date.now());
}

export async function databaseNow({ db }: Reader): Promise<Micros> {
  const [{ clock }] = await db.$queryRaw<[{ clock: Micros }]>`SELECT ${DATABASE_CLOCK} AS clock`;
  return clock;
}
