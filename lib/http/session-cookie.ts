import type { IncomingMessage } from "node:http";
import { getToken, type GetTokenParams } from "next-auth/jwt";
import { toHex } from "@/lib/base/bytes";
import { personOfSession } from "@/lib/people/sessions";
import { deriveSecret } from "@/lib/platform/keys";
import type { Platform } from "@/lib/platform/platform";
import type { Person } from "@/lib/protocol/permissions";

export function sessionSecret({ keys, orgId }: Platform): string {
  return toHex(deriveSecret(keys, "sessions", orgId));
}

/** The cookie carries only a session's id. The row decides. */
export async function personOfCookie(
  platform: Platform,
  request: Pick<IncomingMessage, "headers">,
): Promise<Person | null> {
  const pairs = (request.headers.cookie ?? "").split(";").map((pair) => pair.trim().split("=", 2));
  const req = { cookies: Object.fromEntries(pairs), headers: {} } as GetTokenParams["req"];
  const token = await getToken({
    req,
    secret: sessionSecret(platform),
    secureCookie: platform.url.startsWith("https:"),
  });
  return typeof token?.session === "string" ? personOfSession(platform, token.session) : null;
}
