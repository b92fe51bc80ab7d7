// A pooler such as PgBouncer may run each transaction in another session, which others share.
// Nothing may be left in a session there, and nothing expected of one.
import pg from "pg";

const pooled = new WeakSet<pg.ClientBase>();

/** A pooler gives itself away by a process id of its own making. */
export async function detectPooler(connection: pg.ClientBase): Promise<boolean> {
  const { rows } = await connection.query<{ pid: number }>("SELECT pg_backend_pid() AS pid");
  if (rows[0]?.pid !== (connection as { processID?: number }).processID) pooled.add(connection);
  return isPooled(connection);
}

/** False until `detectPooler` has looked. */
export function isPooled(connection: pg.ClientBase): boolean {
  return pooled.has(connection);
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
