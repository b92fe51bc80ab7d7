// A challenge is expiry ‖ random ‖ HMAC, in base64url. Nothing is stored until a passkey has
// answered it.
import { type Bytes, concat, randomBytes, toBase64Url } from "@/lib/core/base/bytes";
import { type Micros, MINUTE } from "@/lib/core/base/time";
import { equalSecrets, hmacSha256 } from "@/lib/core/crypto/primitives";
import { deriveSecret } from "@/lib/portal/config/keys";
import { now } from "@/lib/portal/db/clock";
import type { Platform, Reader } from "@/lib/portal/db/platform";

const LIFETIME = 10n * MINUTE;
const EXPIRY_SIZE = 8;
const RANDOM_SIZE = 16;

export interface Challenge {
  bytes: Bytes;
  expiresAt: Micros;
}

/** A challenge is good only for the same `purpose`. */
export function newChallenge(platform: Platform, purpose: string): Bytes {
  const expiry = Buffer.alloc(EXPIRY_SIZE);
  expiry.writeBigInt64BE(now() + LIFETIME);
  return withMac(platform, purpose, concat(expiry, randomBytes(RANDOM_SIZE)));
}

/** Null unless this portal made it for `purpose`, and lately. */
export function openChallenge(platform: Platform, purpose: string, text: string): Challenge | null {
  const given = Buffer.from(text, "base64url");
  const bytes = withMac(platform, purpose, given.subarray(0, EXPIRY_SIZE + RANDOM_SIZE));
  if (!equalSecrets(new Uint8Array(given), bytes)) return null;
  const expiresAt = given.readBigInt64BE();
  return expiresAt > now() ? { bytes, expiresAt } : null;
}

/** False if it was spent before. */
export async function spendChallenge(
  { db, orgId }: Reader,
  { bytes, expiresAt }: Challenge,
): Promise<boolean> {
  const { count } = await db.spentChallenge.createMany({
    data: { orgId, challenge: toBase64Url(bytes), expiresAt },
    skipDuplicates: true,
  });
  return count === 1;
}

function withMac({ keys, orgId }: Platform, purpose: string, body: Uint8Array): Bytes {
  return concat(
    body,
    hmacSha256(deriveSecret(keys, "passkey challenges", orgId), `${purpose}\n${toBase64Url(body)}`),
  );
}
