import pg from "pg";
import type { Settings } from "@/lib/portal/config/settings";
import { startEmbeddedDatabase } from "@/lib/portal/db/embedded-database";
import { ALLOW_MIGRATIONS, HOLD_OFF_MIGRATIONS } from "@/lib/portal/db/migrate";
import { connectToPostgres } from "@/lib/portal/db/postgres";

/**
 * A database's or a role's own defaults must not round a value, hide a row or cut the work short.
 */
const EXACT_AND_PATIENT = `
  SET LOCAL extra_float_digits = 3;
  SET LOCAL bytea_output = hex;
  SET LOCAL DateStyle = ISO;
  SET LOCAL IntervalStyle = postgres;
  SET LOCAL row_security = off;
  SET LOCAL statement_timeout = 0;
  SET LOCAL idle_in_transaction_session_timeout = 0`;

const BEGIN = {
  // A table that a migration rewrites is empty to an earlier snapshot, so the wait comes first. One
  // message keeps a pooler on one session.
  read: `BEGIN; ${EXACT_AND_PATIENT}; ${HOLD_OFF_MIGRATIONS}; COMMIT;
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${EXACT_AND_PATIENT}`,
  write: `BEGIN ISOLATION LEVEL READ COMMITTED; ${EXACT_AND_PATIENT};
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'`,
};

/**
 * One transaction on a connection that, unlike a server's, migrates nothing. It is rolled back
 * unless `work` commits it.
 */
export async function inTransaction<Result>(
  { databaseUrl, dataDir }: Settings,
  purpose: "read" | "write",
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const embedded = databaseUrl
    ? null
    : await startEmbeddedDatabase(dataDir, () => {}, { copyIfInUse: purpose === "read" });
  try {
    const client = databaseUrl
      ? await connectToPostgres(databaseUrl)
      : new pg.Client(embedded?.pool).on("error", () => {});
    try {
      if (embedded) await client.connect();
      await client.query(BEGIN[purpose]);
      return await work(client);
    } finally {
      // A pooler's session outlives this connection, and would keep every server from starting.
      await client.query(`ROLLBACK; ${ALLOW_MIGRATIONS}`).catch(() => {});
      await client.end();
    }
  } finally {
    await embedded?.stop();
  }
}
