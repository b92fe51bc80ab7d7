import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  BASELINE_WASM,
  dropDatabases,
  makeEmbeddedTemplates,
  makePostgresTemplate,
} from "./templates";

const MEMORY_DISK = "/dev/shm";
const ENOUGH_BYTES = 4 * 2 ** 30;

export default async function setup(project) {
  const postgresUrl = process.env.HOLDPOINT_TEST_POSTGRES;
  const scratch = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  const dataFolders = mkdtempSync(join(quickestDisk(), "holdpoint-data-"));
  const databasePrefix = `holdpoint_test_${randomBytes(4).toString("hex")}_`;
  project.provide("scratch", scratch);
  project.provide("dataFolders", dataFolders);
  project.provide("databasePrefix", databasePrefix);
  process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} ${BASELINE_WASM}`;
  if (postgresUrl) await makePostgresTemplate(postgresUrl, `${databasePrefix}migrated`);
  else await makeEmbeddedTemplates(dataFolders);
  return async () => {
    for (const folder of [scratch, dataFolders]) rmSync(folder, { recursive: true, force: true });
    if (postgresUrl) await dropDatabases(postgresUrl, databasePrefix);
  };
}

/** An embedded database is a thousand files, and copying them is five times cheaper in memory. */
function quickestDisk() {
  if (!existsSync(MEMORY_DISK)) return tmpdir();
  const { bavail, bsize } = statfsSync(MEMORY_DISK);
  return bavail * bsize >= ENOUGH_BYTES ? MEMORY_DISK : tmpdir();
}
