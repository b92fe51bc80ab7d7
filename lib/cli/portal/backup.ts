import { stat } from "node:fs/promises";
import { OperatorError } from "@/lib/core/base/errors";
import { counted, listed } from "@/lib/core/base/numbers";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { readSettings } from "@/lib/portal/config/settings";
import type { Protection } from "@/lib/portal/operations/backup/encryption";
import { makeBackup } from "@/lib/portal/operations/backup/make-backup";
import { type ProtectionFlags, readProtection } from "@/lib/portal/operations/backup/read-secrets";
import { print } from "../terminal";
import { causeOf, interruption } from "./interruption";

export async function backupCommand(file: string, flags: ProtectionFlags): Promise<void> {
  if (file === "" || file === "-") {
    throw new OperatorError(
      "Give the name of a new file. A backup holds the keys, so it is never printed.",
    );
  }
  const settings = readSettings(process.env);
  const signal = interruption();
  const fail = (error: unknown): never => {
    throw new OperatorError(`No backup was made. ${causeOf(error, signal)}`);
  };
  const protection = await readProtection(process.env, flags).catch(fail);
  const { header, tables, rows } = await makeBackup(settings, file, protection, signal).catch(fail);
  const entries = counted(claimedHead(header.checkpoint)?.size ?? 0, "entry", "entries");
  const database = settings.databaseUrl ? "Postgres" : "the embedded database";
  const size = counted((await stat(file)).size, "byte", "bytes");
  const logKeys = counted(header.keys.log.length, "log key", "log keys");
  print(`Backed up ${header.origin} from ${database} to ${file} (${size}).`);
  print(
    `It has ${entries} of the log, ${counted(rows, "row", "rows")} in ${tables} tables, ` +
      `${logKeys} and the encryption key.`,
  );
  print(whoCanOpen(protection));
}

function whoCanOpen(protection: Protection): string {
  if (protection === "unencrypted") {
    return "It is not encrypted. Whoever reads it can sign as this portal, so keep it as you keep the keys.";
  }
  if ("passphrase" in protection) {
    return "It is encrypted to the passphrase. Keep that apart from it: nothing else opens it.";
  }
  const recipients = listed(protection.recipients, "and");
  return `It is encrypted to ${recipients}. Only a matching private key opens it.`;
}
