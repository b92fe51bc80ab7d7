import { text } from "node:stream/consumers";
import { randomBytes, toBase64Url } from "@/lib/core/base/bytes";
import { OperatorError, Refusal } from "@/lib/core/base/errors";
import { email as emailField, newPassword } from "@/lib/core/protocol/fields";
import { UNTYPABLE } from "@/lib/core/system/variables";
import { rotateKeyBody } from "@/lib/core/protocol/log-api";
import { readSettings, type Settings } from "@/lib/portal/config/settings";
import { withExistingLog } from "@/lib/portal/log/existing-log";
import { HistoryBreak } from "@/lib/portal/log/verify-head";
import { acknowledgeAndReset } from "@/lib/portal/operations/log-admin/acknowledge-restore";
import { endLapsedGrants } from "@/lib/portal/grants/end-grants";
import { followClockBack } from "@/lib/portal/operations/log-admin/follow-clock-back";
import { hashPassword } from "@/lib/portal/people/passwords";
import { resetPassword } from "@/lib/portal/people/reset-password";
import { print, printError } from "../terminal";

export async function resetPasswordCommand(
  given: string,
  {
    passwordStdin = false,
    acknowledgeRestore,
  }: { passwordStdin?: boolean; acknowledgeRestore?: string },
): Promise<void> {
  const email = emailField.safeParse(given).data;
  // It is not repeated, in case it is the password.
  if (!email) throw new OperatorError("The argument must be the member's email address.");
  const reason = rotateKeyBody.shape.reason.optional().safeParse(acknowledgeRestore);
  if (!reason.success) {
    throw new OperatorError(
      `The reason of --acknowledge-restore ${reason.error.issues[0]?.message}.`,
    );
  }
  const settings = readSettings(process.env);
  const password = passwordStdin ? await readPassword() : toBase64Url(randomBytes(18));
  const { liftedSso } = await reset(settings, email, await hashPassword(password), reason.data);
  if (reason.data) {
    printError(
      "The restore was acknowledged. Live holds, sessions, invitations, API tokens and " +
        "agents have ended. No member or gate was removed, so check them.",
    );
  }
  printError(
    `The password of ${email} was reset, and their sessions have ended. The log records it.`,
  );
  if (liftedSso) {
    printError(
      "Single sign-on is no longer required, for anyone. Require it again on the Single " +
        "sign-on page once it works.",
    );
  }
  if (passwordStdin) return;
  printError("The new password is below. Change it on the Account page.");
  print(password);
}

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) {
    throw new OperatorError(
      "--password-stdin reads from a pipe or a file, since a terminal would show what you type.",
    );
  }
  const password = (await text(process.stdin)).trim();
  const problem = UNTYPABLE.test(password)
    ? "must be one line of UTF-8 text, with no tab or invisible character"
    : newPassword.safeParse(password).error?.issues[0]?.message;
  if (problem) throw new OperatorError(`The password ${problem}.`);
  return password;
}

async function reset(
  settings: Settings,
  email: string,
  passwordHash: string,
  restoreReason: string | undefined,
): Promise<{ liftedSso: boolean }> {
  try {
    return await withExistingLog(settings, ({ log }) => {
      log.onClockSetBack = followClockBack;
      log.afterWork = endLapsedGrants;
      if (restoreReason) return acknowledgeAndReset(log, restoreReason, email, passwordHash);
      return log.commit((commit) => resetPassword(commit, email, passwordHash));
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === "not_found") throw new OperatorError(`${email} is not a member.`);
    if (error.code === "nothing_to_acknowledge") {
      throw new OperatorError(`Nothing was changed. ${error.message}`);
    }
    const wayIn =
      error instanceof HistoryBreak
        ? ' If no admin can sign in to acknowledge a restore, add --acknowledge-restore "<reason>".'
        : "";
    throw new OperatorError(
      `Nothing was changed, because the log cannot record it. ${error.message}${wayIn}`,
    );
  }
}
