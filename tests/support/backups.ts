import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { readSettings } from "@/lib/portal/config/settings";
import { readMigrations } from "@/lib/portal/db/migrate";
import { makeBackup } from "@/lib/portal/operations/backup/make-backup";
import { openBackupFile } from "@/lib/portal/operations/backup/read-file";
import { restoreBackup } from "@/lib/portal/operations/backup/restore-backup";
import { scratchFolder } from "./installation";

export const settingsOf = (variables) =>
  readSettings({ HOLDPOINT_LOG_LEVEL: "silent", ...variables });

export async function backupOf(variables) {
  const file = join(scratchFolder(), "backup.gz");
  await makeBackup(settingsOf(variables), file, "unencrypted");
  return file;
}

export const opened = (file, secrets) =>
  openBackupFile(file, { passphrase: null, identities: [], ...secrets });

export async function restoreTo(variables, file, migrations) {
  return restoreBackup(
    settingsOf(variables),
    await opened(file),
    migrations ?? (await readMigrations()),
  );
}

export function fileOf(bytes) {
  const file = join(scratchFolder(), "other.gz");
  writeFileSync(file, bytes);
  return file;
}

export const textOf = (file) => gunzipSync(readFileSync(file)).toString();

/** A copy with other contents, and the SHA-256 that they give. */
export function rewritten(file, change) {
  const text = change(textOf(file).replace(/\{"sha256".*\n$/, ""));
  return fileOf(
    gzipSync(`${text}{"sha256":"${createHash("sha256").update(text).digest("hex")}"}\n`),
  );
}
