// The only file of this folder that touches Node, so that a browser build can swap it.
import {
  createHash,
  createHmac,
  createPrivateKey,
  createPublicKey,
  hash,
  sign,
  timingSafeEqual,
  verify,
} from "node:crypto";
import type { Bytes } from "@/lib/core/base/bytes";

// DER headers that wrap 32 raw Ed25519 bytes (RFC 8410).
const PKCS8_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");
const SPKI_HEADER = Buffer.from("302a300506032b6570032100", "hex");

/** Short inputs are joined here, and hashed in one call. */
const scratch = Buffer.alloc(16 * 1024);

export function sha256(...parts: (Uint8Array | string)[]): Bytes {
  let size = 0;
  for (const part of parts) {
    if (size + 3 * part.length > scratch.length) {
      return parts.reduce((hasher, one) => hasher.update(one), createHash("sha256")).digest();
    }
    if (typeof part === "string") {
      size += scratch.write(part, size);
    } else {
      scratch.set(part, size);
      size += part.length;
    }
  }
  // In Node 20, a digest as a Buffer of its own costs more than the hashing does.
  return Buffer.from(hash("sha256", scratch.subarray(0, size), "binary"), "binary");
}

export interface Hasher {
  update(part: Uint8Array | string): unknown;
  digest(): Bytes;
}

/** For a file that is too large to hold. */
export function sha256Hasher(): Hasher {
  return createHash("sha256");
}

export function hmacSha256(key: Uint8Array, ...parts: (Uint8Array | string)[]): Bytes {
  const hmac = createHmac("sha256", key);
  for (const part of parts) hmac.update(part);
  return hmac.digest();
}

export function equalSecrets(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && timingSafeEqual(a, b);
}

export interface SigningKey {
  publicKey: Bytes;
  sign(message: Uint8Array): Bytes;
}

export function ed25519FromSeed(seed: Uint8Array): SigningKey {
  const key = createPrivateKey({
    key: Buffer.concat([PKCS8_HEADER, seed]),
    format: "der",
    type: "pkcs8",
  });
  return {
    publicKey: createPublicKey(key)
      .export({ format: "der", type: "spki" })
      .subarray(SPKI_HEADER.length),
    sign: (message) => sign(null, message, key),
  };
}

export function ed25519Verifier(
  publicKey: Uint8Array,
): (message: Uint8Array, signature: Uint8Array) => boolean {
  const key = createPublicKey({
    key: Buffer.concat([SPKI_HEADER, publicKey]),
    format: "der",
    type: "spki",
  });
  return (message, signature) => verify(null, message, key, signature);
}
