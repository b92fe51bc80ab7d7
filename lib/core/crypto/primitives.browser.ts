// What verifying needs of primitives.ts, for the offline page. Web Crypto can neither stream nor
// answer at once.
import { ed25519 } from "@noble/curves/ed25519.js";
import { sha256 as nobleSha256 } from "@noble/hashes/sha2.js";
import { type Bytes, utf8 } from "@/lib/core/base/bytes";
import type { Hasher } from "./primitives";

export function sha256(...parts: (Uint8Array | string)[]): Bytes {
  const hasher = sha256Hasher();
  for (const part of parts) hasher.update(part);
  return hasher.digest();
}

export function sha256Hasher(): Hasher {
  const hash = nobleSha256.create();
  return {
    update: (part) => hash.update(typeof part === "string" ? utf8(part) : part),
    digest: () => hash.digest() as Bytes,
  };
}

export function ed25519Verifier(
  publicKey: Uint8Array,
): (message: Uint8Array, signature: Uint8Array) => boolean {
  return (message, signature) =>
    signature.length === 64 && ed25519.verify(signature, message, publicKey, { zip215: false });
}
