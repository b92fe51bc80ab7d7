// A pooler such as PgBouncer may run each transaction in another session, which others share.
// Nothing may be left in a session there, and nothing expected of one.
import type pg from "pg";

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
