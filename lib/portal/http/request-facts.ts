import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { Refusal } from "@/lib/core/base/errors";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export function headerOf(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name];
  return Array.isArray(value) ? value.join(", ") : value;
}

/** Only its path and query mean anything. */
export function parseTarget(target: string): URL | null {
  return URL.parse(target.startsWith("/") ? `http://portal${target}` : target);
}

export function bearerOf(request: IncomingMessage): string | null {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? null;
}

export function requireBearer(request: IncomingMessage): string {
  const token = bearerOf(request);
  if (token === null) {
    throw new Refusal(
      "missing_token",
      "The Authorization header is missing, or is not a bearer token.",
    );
  }
  return token;
}

/** Counted from the right, because a client can put anything at the start of X-Forwarded-For. */
export function addressOf(request: IncomingMessage, trustedProxies: number): string {
  const forwarded =
    trustedProxies > 0
      ? headerOf(request, "x-forwarded-for")?.split(",").at(-trustedProxies)?.trim()
      : undefined;
  return (forwarded && isIP(forwarded) ? forwarded : (request.socket.remoteAddress ?? "")).replace(
    /^::ffff:/,
    "",
  );
}

/** A proxy's id is kept, so that its log and ours can be joined. */
export function requestIdOf(request: IncomingMessage, trustedProxies: number): string {
  const given = trustedProxies > 0 ? headerOf(request, "x-request-id") : undefined;
  return given !== undefined && /^[A-Za-z0-9-]{8,64}$/.test(given) ? given : randomUUID();
}

/**
 * The origin that the request was sent to, if that is this portal under another name for loopback.
 */
export function loopbackAliasOf(request: IncomingMessage, portalUrl: string): string | null {
  const portal = new URL(portalUrl);
  const asked = URL.parse(`${portal.protocol}//${request.headers.host}`);
  const isAlias =
    asked &&
    asked.port === portal.port &&
    asked.hostname !== portal.hostname &&
    [asked, portal].every(({ hostname }) => LOOPBACK_NAMES.includes(hostname));
  return isAlias ? asked.origin : null;
}
