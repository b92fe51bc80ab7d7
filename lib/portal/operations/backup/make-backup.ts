import { basename } from "node:path";
import type pg from "pg";
import { toHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { formatTime } from "@/lib/core/base/time";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { loadKeys } from "@/lib/portal/config/keys";
import type { Settings } from "@/lib/portal/config/settings";
import { now } from "@/lib/portal/db/clock";
import { ALLOW_MIGRATIONS, readApplied } from "@/lib/portal/db/migrate";
import { noPortal, requireDataFolder, SAME_SETTINGS } from "@/lib/portal/log/existing-log";
import { readNotedSizes } from "@/lib/portal/log/head-note";
import { Keyring } from "@/lib/portal/log/keyring";
import { keyCheck } from "@/lib/portal/log/open-log";
import { MIGRATIONS_TABLE, quoted, readSequences, readTables } from "./catalogue";
import { inTransaction } from "./connect";
import { dumpTable } from "./dump-table";
import type { Protection } from "./encryption";
import { FORMAT, type Header, VERSION } from "./format";
import { requireFreeName, writeBackupFile } from "./write-file";

interface Contents {
  header: Header;
  tables: number;
  rows: number;
}

const SETTING_FILES: Record<string, string> = {
  HOLDPOINT_LOG_KEY: "log.key",
  HOLDPOINT_NEXT_LOG_KEY: "log-2.key",
};

/** One snapshot of every table, with the keys. It changes nothing, and so applies no migration. */
export async function makeBackup(
  settings: Settings,
  path: string,
  protection: Protection,
  signal?: AbortSignal,
): Promise<Contents> {
  await requireFreeName(path);
  if (!settings.databaseUrl || !settings.logKey || !settings.encryptionKey) {
    requireDataFolder(settings);
  }
  // The noted sizes are read before the snapshot, since a running server goes on noting.
  const noted = settings.databaseUrl ? null : await readNotedSizes(settings.dataDir);
  return inTransaction(settings, "read", async (client) => {
    const tables = (await readTables(client)).filter(({ name }) => name !== MIGRATIONS_TABLE);
    // From here the tables' own locks keep a migration out, so a server that starts need not wait
    // for the backup.
    if (tables.length > 0) {
      await client.query(
        `LOCK TABLE ${tables.map(({ name }) => quoted(name)).join(", ")} IN ACCESS SHARE MODE`,
      );
    }
    await client.query(ALLOW_MIGRATIONS);
    if (!tables.some(({ name }) => name === "log_head")) throw noPortal();
    const contents = { header: await readHeader(client, settings), tables: tables.length, rows: 0 };
    requireCurrent(contents.header, noted?.get(contents.header.origin) ?? 0);
    const line = (value: object): string => `${JSON.stringify(value)}\n`;
    async function* pages(): AsyncGenerator<string> {
      yield line(contents.header);
      for (const table of tables) {
        yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
        for await (const rows of dumpTable(client, table)) {
          contents.rows += rows.length;
          yield rows.join("");
        }
      }
      for (const sequence of await readSequences(client)) {
        if (sequence.value !== null) yield line(sequence);
      }
    }
    await writeBackupFile(path, pages(), protection, signal);
    return contents;
  });
}

/**
 * After a move to Postgres, a job that lacks DATABASE_URL would go on saving the embedded database
 * that was left behind.
 */
function requireCurrent({ checkpoint }: Header, notedSize: number): void {
  const size = claimedHead(checkpoint)?.size ?? 0;
  if (size < notedSize) {
    throw new OperatorError(
      `The embedded database has ${size} entries, but its data folder has seen ${notedSize}. ` +
        "If the portal has moved to Postgres, set DATABASE_URL.",
    );
  }
}

/**
 * The keys are read after the snapshot began. A rotation stores its key before it signs, so none
 * can be missed.
 */
async function readHeader(client: pg.ClientBase, settings: Settings): Promise<Header> {
  const sql =
    "SELECT id, origin, key_check, checkpoint FROM organisation JOIN log_head ON org_id = id";
  const [log] = (
    await client.query<{ id: string; origin: string; key_check: string; checkpoint: string }>(sql)
  ).rows;
  if (!log) throw noPortal();
  if ((await client.query("SELECT FROM member LIMIT 1")).rowCount === 0) {
    throw new OperatorError(
      "This portal has no admin yet, so it holds nothing, " +
        "and nobody could acknowledge its restore.",
    );
  }
  const { origin, checkpoint } = log;
  const keys = await loadKeys(settings, { isNewLog: false });
  // With the wrong keys it would look like a backup until the day that it is needed.
  if (keyCheck(keys, log.id) !== log.key_check) {
    throw new OperatorError(
      `The key in ${keys.encryption.source} is not this database's. ${SAME_SETTINGS}`,
    );
  }
  if (!new Keyring(origin, settings, keys.log).open(checkpoint)) {
    const sources = keys.log.map(({ source }) => source).join(" or ");
    throw new OperatorError(
      `The log's head is not signed by the key in ${sources}: ` +
        "the head was altered, or this server lacks the log's newest key.",
    );
  }
  const logKeys = keys.log.map(({ source, bytes }) => ({
    file: SETTING_FILES[source] ?? basename(source),
    key: toHex(bytes),
  }));
  return {
    format: FORMAT,
    version: VERSION,
    made_at: formatTime(now()),
    migrations: await readApplied(client),
    origin,
    checkpoint,
    keys: { log: logKeys, encryption: toHex(keys.encryption.bytes) },
  };
}
