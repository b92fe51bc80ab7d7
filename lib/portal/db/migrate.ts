// Prisma's own `migrate deploy` downloads a native engine. This applies the same files and keeps
// the same table.
import { randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type pg from "pg";
import { toHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { sha256 } from "@/lib/core/crypto/primitives";
import { projectRoot } from "@/lib/portal/config/project-root";

const PRISMA_MIGRATION_LOCK = 72_707_369;

/**
 * Waits for a migration that is under way, and keeps others out. It outlasts its transaction, until
 * `ALLOW_MIGRATIONS`.
 */
export const HOLD_OFF_MIGRATIONS = `SELECT pg_advisory_lock_shared(${PRISMA_MIGRATION_LOCK})`;
export const ALLOW_MIGRATIONS = `SELECT pg_advisory_unlock_shared(${PRISMA_MIGRATION_LOCK})`;

/** Whatever the role's defaults are, or another client of a pooler left in the session. */
const BEGIN_MIGRATING = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL statement_timeout = 0;
  SELECT set_config('synchronous_commit', 'on', true)
  WHERE current_setting('synchronous_commit') = 'off'`;

const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** Each migration's SQL by its name, oldest first. */
export type Migrations = ReadonlyMap<string, string>;

interface AppliedMigration {
  name: string;
  checksum: string;
}

/** Applies all that is missing, or nothing. Returns the names applied. */
export async function migrate(client: pg.ClientBase): Promise<string[]> {
  const migrations = await readMigrations();
  await client.query(BEGIN_MIGRATING);
  try {
    const applied = await applyMissing(client, migrations);
    await client.query("COMMIT");
    return applied;
  } catch (error) {
    await client.query("ROLLBACK").catch(() => {});
    throw error;
  }
}

/** Within the caller's transaction. */
export async function applyMissing(
  client: pg.ClientBase,
  migrations: Migrations,
): Promise<string[]> {
  const missing = new Map(migrations);
  await lockMigrations(client);
  await client.query(CREATE_HISTORY);
  for (const { name, checksum } of await readApplied(client)) {
    const sql = missing.get(name);
    if (sql === undefined) {
      throw new OperatorError(
        `The database has the migration ${name}, so it belongs to a newer Holdpoint or to another program.`,
      );
    }
    if (checksumOf(sql) !== checksum) {
      throw new OperatorError(
        `The migration ${name} differs from the one that this database was built with.`,
      );
    }
    missing.delete(name);
  }
  for (const [name, sql] of missing) {
    await client.query(sql);
    await client.query(
      "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count) VALUES ($1, $2, $3, now(), 1)",
      [randomUUID(), checksumOf(sql), name],
    );
  }
  return [...missing.keys()];
}

/** A server that starts meanwhile waits until the transaction ends. */
export async function lockMigrations(client: pg.ClientBase): Promise<void> {
  await client.query(`SELECT pg_advisory_xact_lock(${PRISMA_MIGRATION_LOCK})`);
}

export async function readApplied(client: pg.ClientBase): Promise<AppliedMigration[]> {
  const sql =
    "SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY migration_name";
  return (await client.query<AppliedMigration>(sql)).rows;
}

export function checksumOf(sql: string): string {
  return toHex(sha256(sql));
}

export async function readMigrations(): Promise<Migrations> {
  const folder = join(projectRoot(), "prisma/migrations");
  const migrations = new Map<string, string>();
  for (const name of (await readdir(folder)).filter((entry) => /^\d/.test(entry)).sort()) {
    // A checkout on Windows may change the line ends, and must not change the checksum.
    migrations.set(
      name,
      (await readFile(join(folder, name, "migration.sql"), "utf8")).replaceAll("\r\n", "\n"),
    );
  }
  return migrations;
}
