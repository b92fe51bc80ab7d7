import type { IncomingMessage, ServerResponse } from "node:http";
import { randomBytes, toBase64 } from "@/lib/core/base/bytes";

const NOTHING_ALLOWED = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'";

/** Names and values in turn. */
export function securityHeaders(isHttps: boolean): string[] {
  return Object.entries({
    "Content-Security-Policy": NOTHING_ALLOWED,
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    ...(isHttps && { "Strict-Transport-Security": "max-age=31536000" }),
  }).flat();
}

/** Next reads the nonce from the request's header, and puts it on its own scripts. */
export function allowPage(
  request: IncomingMessage,
  response: ServerResponse,
  isDev: boolean,
): void {
  const nonce = `'nonce-${toBase64(randomBytes(18))}'`;
  const policy = [
    NOTHING_ALLOWED,
    `script-src 'self' ${nonce} 'strict-dynamic'${isDev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${isDev ? "'unsafe-inline'" : nonce}`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    "form-action 'self'",
  ].join("; ");
  request.headers["content-security-policy"] = policy;
  response.setHeader("Content-Security-Policy", policy);
}
