import canonicalize from "canonicalize";
import { verifyAuthenticationResponse } from "@simplewebauthn/server";
import { isoBase64URL } from "@simplewebauthn/server/helpers";
import { type Bytes, toBase64Url } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { PasskeyAssertion, SignedDecision } from "@/lib/core/protocol/passkey-proof";

export type Enrolment = Pick<
  EntryData<"passkey.enrolled">,
  "credential" | "public_key" | "rp_id" | "web_origin"
>;

export function challengeOf(signed: SignedDecision): Bytes {
  return sha256(canonicalize(signed) as string);
}

/**
 * Whether the enrolled key signed `challenge`, at its own site, as `webauthn.get`, and with its
 * user verified.
 */
export async function isGoodAssertion(
  assertion: PasskeyAssertion,
  challenge: Bytes,
  enrolment: Enrolment,
): Promise<boolean> {
  const { credential: id, authenticator_data, client_data_json, signature } = assertion;
  try {
    const { verified } = await verifyAuthenticationResponse({
      response: {
        id,
        rawId: id,
        type: "public-key",
        clientExtensionResults: {},
        response: {
          authenticatorData: authenticator_data,
          clientDataJSON: client_data_json,
          signature,
        },
      },
      expectedChallenge: toBase64Url(challenge),
      expectedOrigin: enrolment.web_origin,
      expectedRPID: enrolment.rp_id,
      requireUserVerification: true,
      // Synced passkeys keep no counter, and an auditor sees only some of a key's uses.
      credential: { id, publicKey: isoBase64URL.toBuffer(enrolment.public_key), counter: 0 },
    });
    return verified && id === enrolment.credential;
  } catch {
    return false;
  }
}
