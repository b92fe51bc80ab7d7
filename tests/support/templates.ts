// Making and migrating a database takes seconds and copying one does not, so tests start from
// copies.
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { startEmbeddedDatabase } from "@/lib/portal/db/embedded-database";
import { migrate } from "@/lib/portal/db/migrate";

/** For NODE_OPTIONS, which an embedded database's process inherits. */
export const BASELINE_WASM = `--import ${new URL("baseline-wasm.mjs", import.meta.url)}`;

/** Makes two data folders within `folder`, named `empty` and `migrated`. */
export async function makeEmbeddedTemplates(folder) {
  const empty = join(folder, "empty");
  mkdirSync(empty);
  await (await startEmbeddedDatabase(empty, () => {})).stop();

  const migrated = join(folder, "migrated");
  cpSync(empty, migrated, { recursive: true });
  const database = await startEmbeddedDatabase(migrated, () => {});
  await connected(database.pool, migrate).finally(database.stop);
}

export async function makePostgresTemplate(url, name) {
  await connected(url, (client) => client.query(`CREATE DATABASE ${name}`));
  await connected(Object.assign(new URL(url), { pathname: `/${name}` }).href, migrate);
}

/** Goes by the prefix, since another run may be using the same Postgres. */
export async function dropDatabases(url, prefix) {
  const pool = new pg.Pool({ connectionString: url });
  const sql = "SELECT datname FROM pg_database WHERE starts_with(datname, $1)";
  const { rows } = await pool.query(sql, [prefix]);
  const drops = rows.map(({ datname }) => pool.query(`DROP DATABASE ${datname} WITH (FORCE)`));
  await Promise.all(drops).finally(() => pool.end());
}

async function connected(config, work) {
  const client = new pg.Client(config);
  await client.connect();
  await work(client).finally(() => client.end());
}
