import { TOKEN_FORM, usableOrigin } from "@/lib/agent/hook/credentials-file";
import { PersonClient } from "@/lib/agent/sdk/person-client";
import { OperatorError } from "@/lib/core/base/errors";
import { readSecret } from "@/lib/core/system/variables";

export function personClientAt(url: string): PersonClient {
  const token = personalToken();
  return new PersonClient(usableOrigin(url, "--url"), token);
}

/** It is never an option, since every user of a machine can read a command's arguments. */
export function personalToken(): string {
  const token = readSecret(process.env, "HOLDPOINT_API_TOKEN")?.trim();
  if (!token || !TOKEN_FORM.test(token)) {
    throw new OperatorError(
      "Set HOLDPOINT_API_TOKEN, or HOLDPOINT_API_TOKEN_FILE, to a personal API token from the Account page.",
    );
  }
  return token;
}
