import type { Platform } from "@/lib/portal/db/platform";
import { connectToPostgres } from "@/lib/portal/db/postgres";

/**
 * The migration dropped the planner's samples of the commands, which are dead rows until this.
 * Postgres skips it for a role that does not own the database.
 */
const REMOVE_OLD_STATISTICS = "VACUUM FULL pg_statistic";

/** Clears the places beside the tables where the database itself has kept commands in clear. */
export async function removeTraces(platform: Platform): Promise<void> {
  const { databaseUrl } = platform.settings;
  if (!databaseUrl) {
    await platform.db.$executeRawUnsafe(REMOVE_OLD_STATISTICS);
    return replaceWriteAheadLog(platform);
  }
  // A real Postgres's write-ahead log is its operator's, and serves other databases too.
  // Behind a pooler the server's own statements run in transactions, where VACUUM is refused.
  const connection = await connectToPostgres(databaseUrl);
  await connection.query(REMOVE_OLD_STATISTICS).finally(() => connection.end());
}

/** Spent files are kept for reuse with their old contents. So each is used up, and then deleted. */
async function replaceWriteAheadLog({ db }: Platform): Promise<void> {
  const files = await db.$queryRaw<unknown[]>`SELECT name FROM pg_ls_waldir()`;
  await db.$executeRaw`SET wal_recycle = off`;
  for (let left = files.length; left > 0; left -= 1) {
    // A switch does nothing unless something was written since the last.
    await db.$executeRaw`SELECT pg_logical_emit_message(false, 'holdpoint', '')`;
    await db.$executeRaw`SELECT pg_switch_wal()`;
    await db.$executeRaw`CHECKPOINT`;
  }
  await db.$executeRaw`RESET wal_recycle`;
}
