// For commands that work on an installation that is already there, and must never begin one.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { OperatorError } from "@/lib/core/base/errors";
import { createLogger } from "@/lib/portal/config/logger";
import type { Settings } from "@/lib/portal/config/settings";
import { openDatabase } from "@/lib/portal/db/database";
import { DATABASE_FOLDER } from "@/lib/portal/db/embedded-database";
import { Wakeups } from "@/lib/portal/db/wakeups";
import { findNotes } from "./head-note";
import type { Portal } from "./log";
import { openLog } from "./open-log";

export const SAME_SETTINGS =
  "Run this with the server's own settings: the same HOLDPOINT_DATA_DIR, DATABASE_URL and keys.";

export function requireDataFolder({ dataDir, databaseUrl }: Settings): void {
  if (!existsSync(databaseUrl ? dataDir : join(dataDir, DATABASE_FOLDER))) {
    throw new OperatorError(`There is no portal in ${dataDir}. ${SAME_SETTINGS}`);
  }
}

/**
 * Without DATABASE_URL, a portal that has moved to Postgres would begin a new log with its old key,
 * and answer every gate 401.
 */
export async function refuseLostDatabase({ dataDir, databaseUrl }: Settings): Promise<void> {
  const [note] =
    databaseUrl || existsSync(join(dataDir, DATABASE_FOLDER)) ? [] : await findNotes(dataDir);
  if (note) {
    throw new OperatorError(
      `The data folder has served a log, as ${note} shows, but holds no embedded database: set DATABASE_URL, restore a backup, or begin anew in another folder.`,
    );
  }
}

export function noPortal(): OperatorError {
  return new OperatorError(`This database holds no portal. ${SAME_SETTINGS}`);
}

/** Opens the database and its log as a server would, and closes them after `work`. */
export async function withExistingLog<Result>(
  settings: Settings,
  work: (portal: Portal) => Promise<Result>,
): Promise<Result> {
  requireDataFolder(settings);
  const logger = createLogger(settings.logLevel);
  const database = await openDatabase(settings, logger, { progress() {}, lost() {} }).catch(
    (error: unknown) => {
      if (!(
        error instanceof OperatorError && error.message.includes("is in use by another Holdpoint")
      )) {
        throw error;
      }
      throw new OperatorError(
        `The server is running on the embedded database in ${settings.dataDir}. Stop it, run this again, and then start it.`,
      );
    },
  );
  try {
    if (!(await database.client.organisation.findFirst())) throw noPortal();
    const portal = await openLog(database.client, {
      settings,
      url: settings.url ?? `http://localhost:${settings.port}`,
      logger,
      wakeups: new Wakeups(),
    });
    return await work(portal).finally(() => portal.log.close());
  } finally {
    await database.close();
  }
}
