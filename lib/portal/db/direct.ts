// Prisma spends several times longer on a statement than Postgres does, and scans every parameter.
// So the few statements on every gate's path go straight to the connection that Prisma's
// transaction runs on.
import pg from "pg";
import type { Prisma } from "@/prisma/generated/client";
import { preparedName } from "./prepared";

/**
 * The transaction's own connection. Statements run in the order in which they were given, Prisma's
 * among them.
 */
export class Direct {
  readonly #sent: Promise<unknown>[] = [];
  /** The embedded database takes one statement at a time. */
  readonly #isPipelined: boolean;
  #last: Promise<unknown> = Promise.resolve();
  #hasEnded = false;

  constructor(private readonly connection: pg.PoolClient) {
    this.#isPipelined = (connection as { pipeline?: boolean }).pipeline === true;
  }

  async query<Row extends object>({ text, values }: Prisma.Sql): Promise<Row[]> {
    const ask = (): Promise<pg.QueryResult<Row>> => {
      if (this.#hasEnded) throw new Error("A statement came after its transaction had ended.");
      return this.connection.query<Row>({
        text,
        values,
        types: TYPES,
        name: preparedName(this.connection, text),
      });
    };
    const result = this.#isPipelined ? ask() : this.#last.then(ask);
    this.#last = result;
    return (await result).rows;
  }

  /**
   * Sends a statement. On Postgres it returns at once, so that this process and the database work at the same time. A
   * failure shows at `flush`.
   */
  async send(statement: Prisma.Sql): Promise<void> {
    const result = this.query(statement);
    if (!this.#isPipelined) {
      await result;
      return;
    }
    result.catch(() => {});
    this.#sent.push(result);
  }

  async flush(): Promise<void> {
    for (const result of this.#sent.splice(0)) await result;
  }

  /** A later statement would run outside the transaction, and commit by itself. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.flush();
  }
}

const TYPES = {
  getTypeParser: (oid: number) =>
    oid === pg.types.builtins.INT8 ? BigInt : pg.types.getTypeParser(oid),
} as pg.CustomTypesConfig;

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
