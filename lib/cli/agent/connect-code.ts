import { TOKEN_FORM } from "@/lib/agent/hook/credentials-file";
import { membersOf } from "@/lib/agent/sdk/json";
import { PortalError, requestJson, strangeReply, uptimeMs } from "@/lib/agent/sdk/request";
import { OperatorError } from "@/lib/core/base/errors";
import type { MachineBody } from "@/lib/core/protocol/connect-api";
import { pause } from "@/lib/core/system/pause";
import { print } from "../terminal";

const REPLY_SECONDS = 15;

/** Shows a code, and returns its one-time token once a person has confirmed it in the portal. */
export async function waitForConfirmation(portal: string, asked: MachineBody): Promise<string> {
  const request = { body: JSON.stringify(asked), seconds: REPLY_SECONDS };
  const reply = membersOf(await requestJson(`${portal}/api/v1/connect-codes`, request));
  const { code, url, token, expires_in, interval } = reply;
  if (typeof token !== "string" || !TOKEN_FORM.test(token)) throw strangeReply(portal);
  if (typeof expires_in !== "number" || typeof interval !== "number") throw strangeReply(portal);

  // The link does not hold the code. Typing it is what shows that the person is at this machine.
  print(`To connect ${asked.machine}, open ${url} and type this code:`);
  print("");
  print(`    ${code}`);
  print("");
  print(`Give it to nobody else. Waiting for up to ${Math.round(expires_in / 60)} minutes…`);

  const deadline = uptimeMs() + expires_in * 1000;
  for (;;) {
    await pause(Math.max(1, interval) * 1000, undefined);
    const { status, confirmed_by } = await askForStatus(portal, token, deadline);
    if (status === "pending") continue;
    if (status === "confirmed") {
      // Whoever sees a code could confirm it, and the agents would then be theirs.
      print(`Confirmed by ${confirmed_by}. If that is not you, run disconnect.`);
      return token;
    }
    throw new OperatorError(
      status === "refused"
        ? "The code was refused in the portal. Nothing was connected."
        : "The code has expired, and nothing was connected. Run this again for a new one.",
    );
  }
}

/** The code outlives a portal that restarts, or a network that drops, so the wait does too. */
async function askForStatus(
  portal: string,
  token: string,
  deadline: number,
): Promise<Record<string, unknown>> {
  const request = { body: JSON.stringify({ token }), seconds: REPLY_SECONDS };
  try {
    return membersOf(await requestJson(`${portal}/api/v1/connect-codes/status`, request));
  } catch (error) {
    const mayPass = error instanceof PortalError && error.isTransient && uptimeMs() < deadline;
    if (mayPass) return { status: "pending" };
    throw error;
  }
}
