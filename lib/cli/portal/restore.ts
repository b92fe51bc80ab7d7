import { OperatorError } from "@/lib/core/base/errors";
import { counted, listed } from "@/lib/core/base/numbers";
import { readSettings, type Settings } from "@/lib/portal/config/settings";
import { readMigrations } from "@/lib/portal/db/migrate";
import { checkRestored } from "@/lib/portal/operations/backup/check-restored";
import { openBackupFile } from "@/lib/portal/operations/backup/read-file";
import { readBackupSecrets } from "@/lib/portal/operations/backup/read-secrets";
import { restoreBackup, UnknownOutcome } from "@/lib/portal/operations/backup/restore-backup";
import { print, printError } from "../terminal";
import { causeOf, interruption } from "./interruption";

export async function restoreCommand(file: string, flags: { identity?: string }): Promise<void> {
  const settings = readSettings(process.env);
  const signal = interruption();
  const restore = async (): ReturnType<typeof restoreBackup> => {
    const backup = await openBackupFile(file, await readBackupSecrets(process.env, flags.identity));
    return restoreBackup(settings, backup, await readMigrations(), signal);
  };
  const { header, tables, rows, leftOut, migrated, keyFiles } = await restore().catch(
    (error: unknown) => {
      if (!(error instanceof UnknownOutcome)) {
        throw new OperatorError(`Nothing was restored. ${causeOf(error, signal)}`);
      }
      printError(error.message);
      process.exit(1);
    },
  );
  const database = settings.databaseUrl
    ? "Postgres"
    : `the embedded database in ${settings.dataDir}`;
  print(`Restored ${header.origin}, as it was at ${header.made_at}, to ${database}.`);
  print(
    `The file matches its SHA-256. ${counted(rows, "row", "rows")} went into ${tables} ` +
      "tables, and everyone was signed out.",
  );
  if (leftOut.length > 0) {
    print(`Left out, since Holdpoint did not make them: ${leftOut.join(", ")}.`);
  }
  for (const name of migrated) print(`Applied the migration ${name}.`);
  if (keyFiles.length > 0) print(`Wrote ${listed(keyFiles, "and")}.`);
  print("Checking the whole log…");
  const failure = await check(settings, signal).catch(
    (error: unknown) =>
      `The log was not checked. ${causeOf(error, signal)} Run the check on the Attest page ` +
      "before you acknowledge the restore.",
  );
  if (failure === null) return;
  printError(failure);
  process.exitCode = 1;
}

/** Returns what is wrong, or null. */
async function check(settings: Settings, signal: AbortSignal): Promise<string | null> {
  const result = await checkRestored(settings, signal);
  if (result.status === "broken") {
    return (
      `The check failed. ${result.detail} The restored database is kept for you to ` +
      "examine, with its log closed. Try an earlier backup."
    );
  }
  print(
    `Intact: the ${counted(result.size, "entry", "entries")} link up and give the signed ` +
      "head, and the holds, decisions, commands, members and gates match them.",
  );
  print(`  Root: ${result.root}`);
  print(`  Key:  ${result.verifierKey}`);
  if (result.indexNotice) print(`Notice: ${result.indexNotice}`);
  if (result.whyClosed) print(result.whyClosed);
  print(
    "If this was a rehearsal, delete what was restored, and never acknowledge it: one key " +
      "would sign two logs.",
  );
  print(
    "Otherwise start the server, sign in as an admin, and acknowledge the restore on the " +
      "Attest page. Until then every gate is refused.",
  );
  print(
    "Nothing that happened after the backup is known here. Members and gates that were " +
      "removed since are back, so name them when you acknowledge.",
  );
  print(
    "An admin who was removed since can sign in and acknowledge too, so do it before anyone " +
      "else can reach the portal.",
  );
  return null;
}
