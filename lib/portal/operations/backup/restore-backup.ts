import { existsSync } from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type pg from "pg";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { createPrivateFile, makePrivateFolder } from "@/lib/core/system/private-files";
import type { Settings } from "@/lib/portal/config/settings";
import { requireUtf8 } from "@/lib/portal/db/database";
import { DATABASE_FOLDER } from "@/lib/portal/db/embedded-database";
import { applyMissing, checksumOf, lockMigrations, type Migrations } from "@/lib/portal/db/migrate";
import { readTables } from "./catalogue";
import { inTransaction } from "./connect";
import type { Header } from "./format";
import { type Loaded, loadTables } from "./load-tables";
import { missingKeyFiles } from "./place-keys";
import { type BackupFile, checkBackupFile, readBackupFile } from "./read-file";

interface Restored extends Loaded {
  header: Header;
  keyFiles: string[];
  /** Those that came after the backup's. */
  migrated: string[];
}

/** The answer to COMMIT was lost, so the database holds either all of the backup or none of it. */
export class UnknownOutcome extends OperatorError {}

/**
 * All or nothing: one transaction builds the backup's schema, fills it, migrates it and closes the
 * log.
 */
export async function restoreBackup(
  settings: Settings,
  backup: BackupFile,
  migrations: Migrations,
  signal?: AbortSignal,
): Promise<Restored> {
  const { dataDir } = settings;
  const header = await checkBackupFile(backup, signal);
  const itsMigrations = migrationsOf(header, migrations);
  const keyFiles = await missingKeyFiles(settings, header);
  const embeddedFolder = join(dataDir, DATABASE_FOLDER);
  const hadDataDir = existsSync(dataDir);
  const hadEmbedded = existsSync(embeddedFolder);
  await makePrivateFolder(dataDir, "The data folder");
  const made: string[] = [];
  try {
    return await inTransaction(settings, "write", async (client) => {
      await requireUtf8(client);
      await lockMigrations(client);
      await requireEmpty(client, settings);
      if (!settings.databaseUrl && !hadEmbedded) made.push(embeddedFolder);
      await applyMissing(client, itsMigrations);
      const loaded = await loadTables(client, backup.path, readBackupFile(backup, signal));
      const migrated = await applyMissing(client, migrations);
      // Signing out is not logged, so nobody could tell which sessions had ended since.
      await client.query("UPDATE log_head SET is_restored = true; DELETE FROM session");
      for (const { name } of await readTables(client)) {
        await client.query(`ANALYZE ${client.escapeIdentifier(name)}`);
      }
      // The keys are written before the commit, so that there is never a log without its keys.
      for (const file of keyFiles) {
        await createPrivateFile(file.path, `${file.key}\n`);
        made.push(file.path);
      }
      signal?.throwIfAborted();
      await client.query("COMMIT").catch((error: unknown) => {
        throw new UnknownOutcome(
          `The database did not confirm the restore (${messageOf(error)}). ` +
            "Run it again: if the database is then not empty, it holds the whole backup, " +
            "unchecked.",
        );
      });
      return { ...loaded, header, migrated, keyFiles: keyFiles.map((file) => file.path) };
    });
  } catch (error) {
    if (error instanceof UnknownOutcome) throw error;
    for (const one of made) await rm(one, { recursive: true, force: true });
    if (!hadDataDir) await rmdir(dataDir).catch(() => {});
    throw error;
  }
}

function migrationsOf(header: Header, known: Migrations): Migrations {
  for (const { name, checksum } of header.migrations) {
    const sql = known.get(name);
    if (sql === undefined) {
      throw new OperatorError(
        `This backup was made by a newer Holdpoint: it has the migration ${name}. ` +
          "Upgrade Holdpoint, and restore again.",
      );
    }
    if (checksumOf(sql) !== checksum) {
      throw new OperatorError(
        `The migration ${name} differs from the one that this backup was made with. ` +
          "Restore it with the version that made it.",
      );
    }
  }
  return new Map(
    [...known].filter(([name]) => header.migrations.some((applied) => applied.name === name)),
  );
}

async function requireEmpty(
  client: pg.ClientBase,
  { databaseUrl, dataDir }: Settings,
): Promise<void> {
  const [table] = await readTables(client);
  if (table && !databaseUrl) {
    throw new OperatorError(
      `${dataDir} already has a database, and a restore never replaces one. ` +
        `Move its folder ${DATABASE_FOLDER} away, or set HOLDPOINT_DATA_DIR to a new folder.`,
    );
  }
  if (table) {
    throw new OperatorError(
      `The database at DATABASE_URL is not empty (it has the table ${table.name}), ` +
        "and a restore never replaces anything. " +
        "Create a new database, and start no server on it first.",
    );
  }
  if (!databaseUrl) return;
  // A server that outlived its old database would answer gates from the new one, not knowing that
  // it is closed.
  const { rowCount } = await client.query(`
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'holdpoint'
      AND pid <> pg_backend_pid()`);
  if (rowCount) {
    throw new OperatorError(
      "Another Holdpoint is connected to the database at DATABASE_URL. Stop every server first.",
    );
  }
}
