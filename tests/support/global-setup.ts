import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepare } from "../../scripts/prepare.mjs";
import { quickestDisk } from "../../scripts/quickest-disk.mjs";
import {
  BASELINE_WASM,
  dropDatabases,
  makeEmbeddedTemplates,
  makePostgresTemplate,
} from "./templates";

export default async function setup(project) {
  // The tests run the server from source, but its worker threads from the build.
  await prepare({ pages: false });
  const postgresUrl = process.env.HOLDPOINT_TEST_POSTGRES;
  const scratch = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  const dataFolders = mkdtempSync(join(quickestDisk(), "holdpoint-data-"));
  const databasePrefix = `holdpoint_test_${randomBytes(4).toString("hex")}_`;
  project.provide("scratch", scratch);
  project.provide("dataFolders", dataFolders);
  project.provide("databasePrefix", databasePrefix);
  process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} ${BASELINE_WASM}`;
  // The SDK keeps copies of unsaved work there, which must not be the developer's own folder.
  process.env.XDG_CONFIG_HOME = scratch;
  if (postgresUrl) await makePostgresTemplate(postgresUrl, `${databasePrefix}migrated`);
  else await makeEmbeddedTemplates(dataFolders);
  return async () => {
    for (const folder of [scratch, dataFolders]) rmSync(folder, { recursive: true, force: true });
    if (postgresUrl) await dropDatabases(postgresUrl, databasePrefix);
  };
}
