import { stat } from "node:fs/promises";
import { makeBackup } from "@/lib/backup/make-backup";
import { OperatorError } from "@/lib/base/errors";
import { counted } from "@/lib/base/numbers";
import { claimedHead } from "@/lib/crypto/checkpoint";
import { readSettings } from "@/lib/platform/settings";
import { causeOf, interruption } from "./interruption";
import { print } from "./terminal";

export async function backupCommand(file: string): Promise<void> {
  if (file === "" || file === "-") throw new OperatorError("Give the name of a new file. A backup holds the keys, so it is never printed.");
  const settings = readSettings(process.env);
  const signal = interruption();
  const { header, tables, rows } = await makeBackup(settings, file, signal).catch((error: unknown) => {
    throw new OperatorError(`No backup was made. ${causeOf(error, signal)}`);
  });
  const entries = counted(claimedHead(header.checkpoint)?.size ?? 0, "entry", "entries");
  print(`Backed up ${header.origin} from ${settings.databaseUrl ? "Postgres" : "the embedded database"} to ${file} (${counted((await stat(file)).size, "byte", "bytes")}).`);
  print(`It has ${entries} of the log, ${counted(rows, "row", "rows")} in ${tables} tables, ${counted(header.keys.log.length, "log key", "log keys")} and the encryption key.`);
  print("It is not encrypted. Whoever reads it can sign as this portal, so keep it as you keep the keys.");
}
