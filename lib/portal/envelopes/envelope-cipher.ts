import { type Bytes, toHex } from "@/lib/core/base/bytes";
import { SALT_SIZE } from "@/lib/core/crypto/commitment";
import { hmacSha256 } from "@/lib/core/crypto/primitives";
import { decryptBytes, encryptBytes } from "@/lib/portal/config/encryption";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Reader } from "@/lib/portal/db/platform";

/** What an entry's commitment is the hash of. */
export interface SaltedBody {
  salt: Uint8Array;
  body: string;
}

const LOOKUP_KEY_SIZE = 16;

/** Keeps from the database whatever would show a command, or let a guess at one be tested. */
export class EnvelopeCipher {
  readonly #key: Bytes;
  readonly #lookupKey: Bytes;

  constructor({ keys, orgId }: Pick<Reader, "keys" | "orgId">) {
    this.#key = deriveSecret(keys, "envelopes", orgId);
    this.#lookupKey = deriveSecret(keys, "envelope lookup", orgId);
  }

  /** The salt is encrypted too: with it, a masked password could be guessed against the log. */
  encrypt(entryIndex: bigint, { salt, body }: SaltedBody): Buffer {
    return encryptBytes(this.#key, String(entryIndex), Buffer.concat([salt, Buffer.from(body)]));
  }

  /** Null if it was changed, or belongs beside another entry. */
  decrypt(entryIndex: bigint, encrypted: Uint8Array): SaltedBody | null {
    const bytes = decryptBytes(this.#key, String(entryIndex), encrypted);
    if (!bytes) return null;
    return { salt: bytes.subarray(0, SALT_SIZE), body: bytes.toString("utf8", SALT_SIZE) };
  }

  /** What is stored in place of a plain hash by which equal commands are found. */
  lookupKey(hash: string | null): string | null {
    return hash && toHex(hmacSha256(this.#lookupKey, hash).subarray(0, LOOKUP_KEY_SIZE));
  }
}
