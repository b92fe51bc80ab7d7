import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { acknowledgeAndReset } from "@/lib/attest/acknowledge-restore";
import { randomBytes, toBase64Url } from "@/lib/base/bytes";
import { OperatorError, Refusal } from "@/lib/base/errors";
import { openLog } from "@/lib/evidence/open-log";
import { HistoryBreak } from "@/lib/evidence/verify-head";
import { hashPassword } from "@/lib/people/passwords";
import { resetPassword } from "@/lib/people/reset-password";
import { openDatabase, type OpenDatabase } from "@/lib/platform/database";
import { createLogger, type Logger } from "@/lib/platform/logger";
import { readSettings, type Settings } from "@/lib/platform/settings";
import { Wakeups } from "@/lib/platform/wakeups";
import { email as emailField, newPassword } from "@/lib/protocol/fields";
import { rotateKeyBody } from "@/lib/protocol/log-api";
import { print, printError } from "./terminal";

const SAME_SETTINGS = "Run this with the server's own settings: the same HOLDPOINT_DATA_DIR, DATABASE_URL and keys.";

export async function resetPasswordCommand(given: string, { passwordStdin = false, acknowledgeRestore }: { passwordStdin?: boolean; acknowledgeRestore?: string }): Promise<void> {
  const email = emailField.safeParse(given).data;
  // It is not repeated, in case it is the password.
  if (!email) throw new OperatorError("The argument must be the member's email address.");
  const reason = rotateKeyBody.shape.reason.optional().safeParse(acknowledgeRestore);
  if (!reason.success) throw new OperatorError(`The reason of --acknowledge-restore ${reason.error.issues[0]?.message}.`);
  const settings = readSettings(process.env);
  const password = passwordStdin ? await readPassword() : toBase64Url(randomBytes(18));
  const { liftedSso } = await reset(settings, email, await hashPassword(password), reason.data);
  if (reason.data) printError("The restore was acknowledged. Live holds, sessions, invitations, API tokens and agents have ended. Check the members and the gates.");
  printError(`The password of ${email} was reset, and their sessions have ended. The log records it.`);
  if (liftedSso) printError("Single sign-on is no longer required, for anyone. Require it again on the Single sign-on page once it works.");
  if (passwordStdin) return;
  printError("The new password is below. Change it on the Account page.");
  print(password);
}

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) throw new OperatorError("--password-stdin reads from a pipe or a file, since a terminal would show what you type.");
  const password = (await text(process.stdin)).replace(/\r?\n$/, "");
  const problem = /[\r\n]/.test(password) ? "must be one line" : newPassword.safeParse(password).error?.issues[0]?.message;
  if (problem) throw new OperatorError(`The password ${problem}.`);
  return password;
}

async function reset(settings: Settings, email: string, passwordHash: string, restoreReason: string | undefined): Promise<{ liftedSso: boolean }> {
  const logger = createLogger(settings.logLevel);
  const database = await openExisting(settings, logger);
  try {
    // Opening the log of an empty database would begin one.
    if (!(await database.client.organisation.findFirst())) throw new OperatorError(`This database holds no portal. ${SAME_SETTINGS}`);
    const { log } = await openLog(database.client, { settings, url: settings.url ?? `http://localhost:${settings.port}`, logger, wakeups: new Wakeups() });
    const done = restoreReason ? acknowledgeAndReset(log, restoreReason, email, passwordHash) : log.commit((commit) => resetPassword(commit, email, passwordHash));
    return await done.finally(() => log.close());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === "not_found") throw new OperatorError(`${email} is not a member.`);
    if (error.code === "nothing_to_acknowledge") throw new OperatorError(`Nothing was changed. ${error.message}`);
    const wayIn = error instanceof HistoryBreak ? ' If no admin can sign in to acknowledge a restore, add --acknowledge-restore "<reason>".' : "";
    throw new OperatorError(`Nothing was changed, because the log cannot record it. ${error.message}${wayIn}`);
  } finally {
    await database.close();
  }
}

async function openExisting(settings: Settings, logger: Logger): Promise<OpenDatabase> {
  const { dataDir, databaseUrl } = settings;
  if (!existsSync(databaseUrl ? dataDir : join(dataDir, "database"))) throw new OperatorError(`There is no portal in ${dataDir}. ${SAME_SETTINGS}`);
  return openDatabase(settings, logger, { progress() {}, lost() {} }).catch((error: unknown) => {
    if (!(error instanceof OperatorError && error.message.includes("is in use by another Holdpoint"))) throw error;
    throw new OperatorError(`The server is running on the embedded database in ${dataDir}. Stop it, run this again, and then start it.`);
  });
}
