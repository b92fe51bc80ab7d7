import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { Prisma, PrismaClient } from "@/prisma/generated/client";
import { Direct } from "./direct";
import { arePlansDue } from "./prepared";

/**
 * Nothing else asks for this level by name, so it marks the transactions that belong on the writer.
 */
const WRITING = { option: "ReadCommitted", inSql: "READ COMMITTED" } as const;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const writers = new WeakMap<PrismaClient, { connection?: pg.PoolClient }>();

/**
 * `writer` has one connection, so that no flood of reads keeps a write waiting for one. It may be
 * `readers` itself.
 */
export function newClient(readers: pg.Pool, writer: pg.Pool): PrismaClient {
  const adapter = new PrismaPg(readers);
  const connect = adapter.connect.bind(adapter);
  adapter.connect = async () => {
    const [reading, writing] = [await connect(), await new PrismaPg(writer).connect()];
    const startReading = reading.startTransaction.bind(reading);
    reading.startTransaction = (level) =>
      level === WRITING.inSql ? writing.startTransaction() : startReading(level);
    return reading;
  };
  const client = new PrismaClient({
    adapter,
    transactionOptions: { maxWait: 30_000, timeout: 120_000 },
  });
  const lent = {};
  writers.set(client, lent);
  writer.on("acquire", (connection) => Object.assign(lent, { connection }));
  return client;
}

export function writeTransaction<Result>(
  client: PrismaClient,
  work: (db: Prisma.TransactionClient, direct: Direct) => Promise<Result>,
): Promise<Result> {
  return client.$transaction(
    async (db) => {
      const connection = writers.get(client)?.connection as pg.PoolClient;
      const direct = new Direct(connection);
      if (arePlansDue(connection)) await direct.send(Prisma.sql`DISCARD PLANS`);
      // A COMMIT after a failed statement rolls back without an error, and a later statement's
      // failure hides the first cause.
      return work(db, direct).finally(() => direct.end());
    },
    // At its time limit Prisma would roll back behind the work's back. Postgres's own limits end
    // the whole connection instead.
    { isolationLevel: WRITING.option, timeout: LONGEST_TIMER_MS },
  );
}
