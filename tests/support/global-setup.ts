import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dropDatabases, makeEmbeddedTemplates, makePostgresTemplate } from "./templates";

export default async function setup(project) {
  const postgresUrl = process.env.HOLDPOINT_TEST_POSTGRES;
  const scratch = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  const databasePrefix = `holdpoint_test_${randomBytes(4).toString("hex")}_`;
  project.provide("scratch", scratch);
  project.provide("databasePrefix", databasePrefix);
  if (postgresUrl) await makePostgresTemplate(postgresUrl, `${databasePrefix}migrated`);
  else await makeEmbeddedTemplates(scratch);
  return async () => {
    rmSync(scratch, { recursive: true, force: true });
    if (postgresUrl) await dropDatabases(postgresUrl, databasePrefix);
  };
}
