import { fromMillis, type Micros } from "@/lib/base/time";
import type { Reader } from "./platform";

/** This server's clock. What is logged takes its time from the commit instead. */
export function now(): Micros {
  return fromMillis(Date.now());
}

export async function databaseNow({ db }: Reader): Promise<Micros> {
  const [{ clock }] = await db.$queryRaw<[{ clock: Micros }]>`SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS clock`;
  return clock;
}
