// Prisma spends several times longer on a statement than Postgres does, and scans every parameter. So the few statements
// on every gate's path go straight to the connection that Prisma's transaction runs on.
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { type Prisma, PrismaClient } from "@/prisma/generated/client";

/** The transaction's own connection. Statements run in the order in which they were given, Prisma's among them. */
export class Direct {
  readonly #sent: Promise<unknown>[] = [];
  /** The embedded database takes one statement at a time. */
  readonly #isPipelined: boolean;
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly connection: pg.PoolClient) {
    this.#isPipelined = (connection as { pipeline?: boolean }).pipeline === true;
  }

  async query<Row extends object>({ text, values }: Prisma.Sql): Promise<Row[]> {
    const ask = (): Promise<pg.QueryResult<Row>> => this.connection.query<Row>({ text, values, types: TYPES });
    const result = this.#isPipelined ? ask() : this.#last.then(ask);
    this.#last = result;
    return (await result).rows;
  }

  /** On Postgres it returns at once, so that this process and the database work at the same time. A failure shows at `flush`. */
  async send(statement: Prisma.Sql): Promise<void> {
    const result = this.query(statement);
    if (!this.#isPipelined) return void (await result);
    result.catch(() => {});
    this.#sent.push(result);
  }

  async flush(): Promise<void> {
    for (const result of this.#sent.splice(0)) await result;
  }
}

const TYPES = { getTypeParser: (oid: number) => (oid === pg.types.builtins.INT8 ? BigInt : pg.types.getTypeParser(oid)) } as pg.CustomTypesConfig;

/** Nothing else asks for this level by name, so it marks the transactions that belong on the writer. */
const WRITING = { option: "ReadCommitted", inSql: "READ COMMITTED" } as const;

const writers = new WeakMap<PrismaClient, { connection?: pg.PoolClient }>();

/** `writer` has one connection, so that no flood of reads keeps a write waiting for one. It may be `readers` itself. */
export function newClient(readers: pg.Pool, writer: pg.Pool): PrismaClient {
  const adapter = new PrismaPg(readers);
  const connect = adapter.connect.bind(adapter);
  adapter.connect = async () => {
    const [reading, writing] = [await connect(), await new PrismaPg(writer).connect()];
    const startReading = reading.startTransaction.bind(reading);
    reading.startTransaction = (level) => (level === WRITING.inSql ? writing.startTransaction() : startReading(level));
    return reading;
  };
  const client = new PrismaClient({ adapter, transactionOptions: { maxWait: 30_000, timeout: 120_000 } });
  const lent = {};
  writers.set(client, lent);
  writer.on("acquire", (connection) => Object.assign(lent, { connection }));
  return client;
}

export function writeTransaction<Result>(client: PrismaClient, work: (db: Prisma.TransactionClient, direct: Direct) => Promise<Result>): Promise<Result> {
  return client.$transaction(
    async (db) => {
      const direct = new Direct(writers.get(client)?.connection as pg.PoolClient);
      // A COMMIT after a failed statement rolls back without an error, and a later statement's failure hides the first cause.
      return work(db, direct).finally(() => direct.flush());
    },
    { isolationLevel: WRITING.option },
  );
}

/** Rows for `json_to_recordset`. Nulls are left out, which Postgres reads the same and sooner. */
export function recordsJson(rows: object[]): string {
  return JSON.stringify(
    rows.map((row) => {
      const record: Record<string, unknown> = {};
      for (const name in row) {
        const value = (row as Record<string, unknown>)[name];
        if (value !== null) record[name] = typeof value === "bigint" ? String(value) : value;
      }
      return record;
    }),
  );
}
