// Every write waits for one connection, which a failover or a firewall can silence without closing
// it. A time limit cannot tell that from a long statement or a wait for the log's lock, so Postgres
// is asked over a new connection.
import type { Socket } from "node:net";
import type pg from "pg";
import type { Logger } from "@/lib/portal/config/logger";
import { isPooled } from "./pooler";
import { connectToPostgres } from "./postgres";

const ASKING_MS = 2500;

type Connection = pg.PoolClient & {
  processID: number;
  readyForQuery: boolean;
  connection: { stream: Socket };
};

/**
 * Returns the work that cuts the writer's connection if it has waited for an answer since the last
 * run, and none is coming. The commit under way then fails.
 */
export function watchWriter(
  writer: pg.Pool,
  databaseUrl: string,
  logger: Logger,
): () => Promise<void> {
  let lent: Connection | null = null;
  let lastHeard: number | null = null;
  writer.on("acquire", (connection) => {
    lent = connection as Connection;
    lastHeard = null;
  });
  writer.on("release", () => {
    lent = null;
  });
  return async () => {
    const connection = lent;
    // Behind a pooler there is no one process to ask about.
    if (!connection || isPooled(connection)) return;
    const { stream } = connection.connection;
    const hasNoNews = (): boolean =>
      lent === connection && !connection.readyForQuery && stream.bytesRead === lastHeard;
    if (!hasNoNews()) {
      lastHeard = stream.bytesRead;
      return;
    }
    await withConnection(databaseUrl, async (other) => {
      if ((await isWorking(other, connection.processID)) || !hasNoNews()) return;
      logger.warn(
        "The connection that writes to the database has gone silent, and is being replaced.",
      );
      stream.destroy(new Error("The connection went silent."));
      await releaseLock(other, connection.processID);
    });
  };
}

/** A process that has only just finished counts too, since its answer may be on the way. */
async function isWorking(other: pg.Client, processId: number): Promise<boolean> {
  const sql = `
    SELECT FROM pg_stat_activity WHERE pid = $1 AND (
      (state NOT LIKE 'idle%' AND wait_event_type IS DISTINCT FROM 'Client')
        OR state_change > clock_timestamp() - interval '1 second')`;
  return (await other.query(sql, [processId])).rows.length > 0;
}

/**
 * After a failover the number may be another's, so only a process of ours with the log's head
 * locked is ended.
 */
async function releaseLock(other: pg.Client, processId: number): Promise<void> {
  const sql = `
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE pid = $1 AND datname = current_database() AND pid IN (
      SELECT pid FROM pg_locks WHERE relation = to_regclass('log_head') AND mode = 'RowShareLock')`;
  await other.query(sql, [processId]);
}

async function withConnection(
  databaseUrl: string,
  work: (other: pg.Client) => Promise<void>,
): Promise<void> {
  const other = await connectToPostgres(databaseUrl);
  const timer = setTimeout(
    () => (other as unknown as Connection).connection.stream.destroy(),
    ASKING_MS,
  );
  await work(other)
    .finally(() => other.end())
    .finally(() => clearTimeout(timer));
}
