// Everything that relies on how Prisma's pg adapter works inside. `prisma-patch.test.ts` fails if an
// upgrade changes any of it.
import { PrismaPg } from "@prisma/adapter-pg";
import type { SqlDriverAdapter } from "@prisma/driver-adapter-utils";
import pg from "pg";
import { type Prisma, PrismaClient } from "@/prisma/generated/client";
import { isPooled } from "./pooler";

/**
 * Nothing else asks for this level by name, so it marks the transactions that belong on the writer.
 */
const WRITING = { option: "ReadCommitted", inSql: "READ COMMITTED" } as const;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const CLIENT_OPTIONS = {
  transactionOptions: { maxWait: 30_000, timeout: 120_000 },
  // Any other format captures a stack trace for every query.
  errorFormat: "minimal",
} as const;

const readingAdapters = new WeakMap<object, SqlDriverAdapter>();

/** The connection that each client's writer last lent. */
const lentConnections = new WeakMap<PrismaClient, pg.PoolClient>();

/**
 * `writer` has one connection, so that no flood of reads keeps a write waiting for one. It may be
 * `readers` itself.
 */
export function newClient(readers: pg.Pool, writer: pg.Pool): PrismaClient {
  const adapter = new PrismaPg(readers);
  const connect = adapter.connect.bind(adapter);
  adapter.connect = async () => {
    const reading = await connect();
    const writing = await new PrismaPg(writer).connect();
    const startReading = reading.startTransaction.bind(reading);
    reading.startTransaction = (level) =>
      level === WRITING.inSql ? writing.startTransaction() : startReading(level);
    readingAdapters.set(client, reading);
    return reading;
  };
  const client = new PrismaClient({ adapter, ...CLIENT_OPTIONS });
  writer.on("acquire", (connection) => lentConnections.set(client, connection));
  return client;
}

/** What sends the statements of a client that has been used. */
export function adapterOf(client: Prisma.TransactionClient): SqlDriverAdapter {
  const adapter = readingAdapters.get(client);
  if (!adapter) throw new Error("This is a transaction, or a client that has not connected.");
  return adapter;
}

/** Runs a transaction on the writer, and gives `work` the connection that it runs on. */
export function transactOnWriter<Result>(
  client: PrismaClient,
  work: (db: Prisma.TransactionClient, connection: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  return client.$transaction(
    (db) => work(db, lentConnections.get(client) as pg.PoolClient),
    // At its time limit Prisma would roll back behind the work's back. Postgres's own limits end
    // the whole connection instead.
    { isolationLevel: WRITING.option, timeout: LONGEST_TIMER_MS },
  );
}

/** Has each transaction on `connection` start with `begin`. Prisma has no option for that. */
export function beginWith(connection: pg.ClientBase, begin: string): void {
  const query = connection.query.bind(connection) as (...args: unknown[]) => unknown;
  const replacing = (statement: string | pg.QueryConfig, ...rest: unknown[]): unknown => {
    const text = typeof statement === "string" ? statement : statement.text;
    return query(text === "BEGIN" ? begin : statement, ...rest);
  };
  Object.assign(connection, { query: replacing });
}

/** Behind a pooler, a lone statement gets a transaction, since only that can carry settings. */
export function newPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool(config);
  const query = async (statement: pg.QueryConfig, values?: unknown[]): Promise<pg.QueryResult> => {
    const connection = await pool.connect();
    try {
      if (isPooled(connection)) await connection.query("BEGIN");
      const result = await connection.query(statement, values);
      if (isPooled(connection)) await connection.query("COMMIT");
      connection.release();
      return result;
    } catch (error) {
      // The connection is closed, which also ends its transaction.
      connection.release(true);
      throw error;
    }
  };
  return Object.assign(pool, { query });
}
