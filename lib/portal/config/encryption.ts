// AES-256-GCM, as nonce ‖ tag ‖ ciphertext.
// `owner` is authenticated, so a value cannot be moved to another row.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";

const NONCE_SIZE = 12;
const TAG_SIZE = 16;

export function encryptBytes(
  key: Uint8Array,
  owner: string,
  bytes: Uint8Array,
): Buffer<ArrayBuffer> {
  const nonce = randomBytes(NONCE_SIZE);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(owner));
  const ciphertext = [cipher.update(bytes), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...ciphertext]);
}

/** Null unless this key encrypted these very bytes for this owner. */
export function decryptBytes(key: Uint8Array, owner: string, bytes: Uint8Array): Buffer | null {
  if (bytes.length < NONCE_SIZE + TAG_SIZE) return null;
  const nonce = bytes.subarray(0, NONCE_SIZE);
  const decipher = createDecipheriv("aes-256-gcm", key, nonce, { authTagLength: TAG_SIZE });
  decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(NONCE_SIZE, NONCE_SIZE + TAG_SIZE));
  const plain = decipher.update(bytes.subarray(NONCE_SIZE + TAG_SIZE));
  try {
    return Buffer.concat([plain, decipher.final()]);
  } catch {
    return null;
  }
}
