/*
 * A gate signs each POST:
 *
 *   X-Reeflex-Signature: hmac-sha256=<hex of HMAC-SHA-256(key, timestamp ‖ "." ‖ "\n" ‖ body)>
 *
 * The key is the 32 bytes behind the 64 hex digits of the gate's signing key.
 */
import { toHex, utf8 } from "@/lib/core/base/bytes";
import { equalSecrets, hmacSha256 } from "./primitives";

export const SIGNATURE_FORM = /^hmac-sha256=[0-9a-f]{64}$/;

export function signBatch(key: Uint8Array, timestamp: string, body: Uint8Array | string): string {
  return `hmac-sha256=${toHex(hmacSha256(key, `${timestamp}.\n`, body))}`;
}

export function isBatchSignature(
  signature: string,
  key: Uint8Array,
  timestamp: string,
  body: Uint8Array | string,
): boolean {
  return equalSecrets(utf8(signature), utf8(signBatch(key, timestamp, body)));
}
