import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type pg from "pg";
import { toHex } from "@/lib/base/bytes";
import { OperatorError } from "@/lib/base/errors";
import { formatTime } from "@/lib/base/time";
import { Keyring } from "@/lib/evidence/keyring";
import { keyCheck } from "@/lib/evidence/open-log";
import { now } from "@/lib/platform/clock";
import { DATABASE_FOLDER } from "@/lib/platform/embedded-database";
import { loadKeys } from "@/lib/platform/keys";
import { readApplied } from "@/lib/platform/migrate";
import type { Settings } from "@/lib/platform/settings";
import { MIGRATIONS_TABLE, quoted, readSequences, readTables } from "./catalogue";
import { inTransaction } from "./connect";
import { dumpTable } from "./dump-table";
import { FORMAT, type Header, VERSION } from "./format";
import { requireFreeName, writeBackupFile } from "./write-file";

export interface Contents {
  header: Header;
  tables: number;
  rows: number;
}

const SAME_SETTINGS = "Run this with the server's own settings: the same HOLDPOINT_DATA_DIR, DATABASE_URL and keys.";
const SETTING_FILES: Record<string, string> = { HOLDPOINT_LOG_KEY: "log.key", HOLDPOINT_NEXT_LOG_KEY: "log-2.key" };

/** One snapshot of every table, with the keys. It changes nothing, and so applies no migration. */
export async function makeBackup(settings: Settings, path: string, signal?: AbortSignal): Promise<Contents> {
  const { dataDir, databaseUrl } = settings;
  await requireFreeName(path);
  const needsFolder = !databaseUrl || !settings.logKey || !settings.encryptionKey;
  if (needsFolder && !existsSync(databaseUrl ? dataDir : join(dataDir, DATABASE_FOLDER))) throw new OperatorError(`There is no portal in ${dataDir}. ${SAME_SETTINGS}`);
  return inTransaction(settings, "read", async (client) => {
    const tables = (await readTables(client)).filter(({ name }) => name !== MIGRATIONS_TABLE);
    if (!tables.some(({ name }) => name === "log_head")) throw noPortal();
    // A migration that rewrote a table would empty it for this snapshot.
    await client.query(`LOCK TABLE ${tables.map(({ name }) => quoted(name)).join(", ")} IN ACCESS SHARE MODE`);
    const contents = { header: await readHeader(client, settings), tables: tables.length, rows: 0 };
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
      for (const sequence of await readSequences(client)) if (sequence.value !== null) yield line(sequence);
    }
    await writeBackupFile(path, pages(), signal);
    return contents;
  });
}

/** The keys are read after the snapshot began. A rotation stores its key before it signs, so none can be missed. */
async function readHeader(client: pg.ClientBase, settings: Settings): Promise<Header> {
  const sql = "SELECT id, origin, key_check, checkpoint FROM organisation JOIN log_head ON org_id = id";
  const [log] = (await client.query<{ id: string; origin: string; key_check: string; checkpoint: string }>(sql)).rows;
  if (!log) throw noPortal();
  if ((await client.query("SELECT FROM member LIMIT 1")).rowCount === 0) throw new OperatorError("This portal has no admin yet, so it holds nothing, and nobody could acknowledge its restore.");
  const { origin, checkpoint } = log;
  const keys = await loadKeys(settings, { isNewLog: false });
  // With the wrong keys it would look like a backup until the day that it is needed.
  if (keyCheck(keys, log.id) !== log.key_check) throw new OperatorError(`The key in ${keys.encryption.source} is not this database's. ${SAME_SETTINGS}`);
  if (!new Keyring(origin, settings, keys.log).open(checkpoint)) {
    throw new OperatorError(`The log's head is not signed by the key in ${keys.log.map(({ source }) => source).join(" or ")}: the head was altered, or this server lacks the log's newest key.`);
  }
  const logKeys = keys.log.map(({ source, bytes }) => ({ file: SETTING_FILES[source] ?? basename(source), key: toHex(bytes) }));
  return { format: FORMAT, version: VERSION, made_at: formatTime(now()), migrations: await readApplied(client), origin, checkpoint, keys: { log: logKeys, encryption: toHex(keys.encryption.bytes) } };
}

function noPortal(): OperatorError {
  return new OperatorError(`This database holds no portal. ${SAME_SETTINGS}`);
}
