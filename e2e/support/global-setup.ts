import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeEmbeddedTemplates } from "../../tests/support/templates";

/** Workers inherit the variable. Postgres makes a database quickly, and needs no template. */
export default async function setup() {
  if (process.env.HOLDPOINT_TEST_POSTGRES) return;
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-templates-"));
  await makeEmbeddedTemplates(folder);
  process.env.HOLDPOINT_TEST_TEMPLATES = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
