// A worker thread has a Prisma client of its own, whose statements the main thread sends. So it
// opens no connection, and shares the embedded database's only one like any other reader.
import type {
  IsolationLevel,
  SqlDriverAdapter,
  SqlDriverAdapterFactory,
  SqlQuery,
  SqlResultSet,
  Transaction,
} from "@prisma/driver-adapter-utils";
import type { Ask } from "./channel";

/** `within` is a transaction's number, or null outside one. */
export type DatabaseServices = {
  query(within: number | null, query: SqlQuery): Promise<SqlResultSet>;
  execute(within: number | null, query: SqlQuery): Promise<number>;
  begin(level?: IsolationLevel): Promise<number>;
  release(transaction: number): Promise<void>;
};

const ROLLBACK: SqlQuery = { sql: "ROLLBACK", args: [], argTypes: [] };

let lastTransaction = 0;

/** The main thread's end. `takeBack` leaves nothing under way, however the job ended. */
export function lendDatabase(adapter: SqlDriverAdapter): {
  services: DatabaseServices;
  takeBack(): Promise<void>;
} {
  const open = new Map<number, Transaction>();
  const underWay = new Set<Promise<unknown>>();
  const track = <Result>(work: Promise<Result>): Promise<Result> => {
    underWay.add(work);
    return work.finally(() => underWay.delete(work));
  };
  const transactionOf = (number: number): Transaction => {
    const transaction = open.get(number);
    if (!transaction) throw new Error("The transaction has ended.");
    return transaction;
  };
  const on = (within: number | null): SqlDriverAdapter | Transaction =>
    within === null ? adapter : transactionOf(within);
  const begin = async (level?: IsolationLevel): Promise<number> => {
    const transaction = await adapter.startTransaction(level);
    lastTransaction += 1;
    open.set(lastTransaction, transaction);
    return lastTransaction;
  };
  return {
    services: {
      query: (within, query) => track(on(within).queryRaw(query)),
      execute: (within, query) => track(on(within).executeRaw(query)),
      begin: (level) => track(begin(level)),
      // Prisma has sent its own COMMIT or ROLLBACK by now.
      async release(number) {
        const transaction = transactionOf(number);
        open.delete(number);
        await transaction.commit();
      },
    },
    async takeBack() {
      await Promise.allSettled(underWay);
      for (const transaction of open.values()) {
        // This fails only on a broken connection, whose transaction has ended with it.
        await transaction.executeRaw(ROLLBACK).catch(() => {});
        await transaction.rollback();
      }
    },
  };
}

/** The worker's end. */
export function borrowDatabase(ask: Ask<DatabaseServices>): SqlDriverAdapterFactory {
  const about = { provider: "postgres", adapterName: "holdpoint-worker" } as const;
  const statements = (within: number | null): Pick<Transaction, "queryRaw" | "executeRaw"> => ({
    queryRaw: (query) => ask("query", within, query),
    executeRaw: (query) => ask("execute", within, query),
  });
  const adapter: SqlDriverAdapter = {
    ...about,
    ...statements(null),
    async startTransaction(level) {
      const number = await ask("begin", level);
      const release = (): Promise<void> => ask("release", number);
      const options = { usePhantomQuery: false };
      return { ...about, ...statements(number), options, commit: release, rollback: release };
    },
    executeScript: () => Promise.reject(new Error("A worker thread runs no scripts.")),
    getConnectionInfo: () => ({ supportsRelationJoins: true }),
    dispose: async () => {},
  };
  return { ...about, connect: async () => adapter };
}
