import {
  generateRegistrationOptions,
  type PublicKeyCredentialCreationOptionsJSON,
  verifyRegistrationResponse,
} from "@simplewebauthn/server";
import { decodeAttestationObject, isoBase64URL, isoCBOR } from "@simplewebauthn/server/helpers";
import type { Enrolment } from "@/lib/core/approval-rules/check-assertion";
import { toBase64Url, utf8 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { memberRef, userActor } from "@/lib/core/protocol/entries";
import type { NewPasskeyBody, PasskeyItem } from "@/lib/core/protocol/people-api";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Platform } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import { type Challenge, newChallenge, openChallenge, spendChallenge } from "./challenges";
import { passkeySite } from "./passkey-site";
import { passkeyItemOf } from "./passkeys";

/** COSE's numbers for ES256, EdDSA and RS256. */
const ALGORITHMS = [-7, -8, -257];
const PASSKEYS_A_MEMBER = 20;
/** WebAuthn's own limit for a credential's id. */
const CREDENTIAL_BYTES = 1023;
/** Room for RSA with 8,192 bits. The key stays in the log for ever. */
const KEY_BYTES = 1100;

interface NewPasskey {
  name: string;
  challenge: Challenge;
  enrolment: Enrolment;
}

export async function enrolmentOptions(
  platform: Platform,
  person: Person,
): Promise<PublicKeyCredentialCreationOptionsJSON> {
  const enrolled = await platform.db.passkey.findMany({
    where: { memberId: person.id, removedAt: null },
  });
  // A later refusal would leave the device with a passkey that the portal does not know.
  refuseIfFull(enrolled.length);
  return generateRegistrationOptions({
    rpName: "Holdpoint",
    rpID: passkeySite(platform.url).rp_id,
    userID: utf8(person.id),
    userName: person.email,
    userDisplayName: person.email,
    challenge: newChallenge(platform, purposeOf(person)),
    timeout: 300_000,
    attestationType: "none",
    excludeCredentials: enrolled.map(({ credential }) => ({ id: credential })),
    authenticatorSelection: { residentKey: "required", userVerification: "required" },
    supportedAlgorithmIDs: ALGORITHMS,
  });
}

export async function checkNewPasskey(
  platform: Platform,
  person: Person,
  body: NewPasskeyBody,
): Promise<NewPasskey> {
  const site = passkeySite(platform.url);
  const challenge = openChallenge(platform, purposeOf(person), body.challenge);
  if (!challenge) {
    throw new Refusal(
      "invalid_passkey",
      "The passkey's challenge has expired, or was given to another session. Try again.",
    );
  }
  const attestationObject = withoutAttestation(body.attestation_object);
  const checked = await verifyRegistrationResponse({
    // The id that counts is the one inside the authenticator's data.
    response: {
      id: "unused",
      rawId: "unused",
      type: "public-key",
      clientExtensionResults: {},
      response: { clientDataJSON: body.client_data_json, attestationObject },
    },
    expectedChallenge: toBase64Url(challenge.bytes),
    expectedOrigin: site.web_origin,
    expectedRPID: site.rp_id,
    requireUserVerification: true,
    supportedAlgorithmIDs: ALGORITHMS,
  }).catch(() => null);
  const made = checked?.registrationInfo?.credential;
  if (
    !made?.id ||
    Buffer.byteLength(made.id, "base64url") > CREDENTIAL_BYTES ||
    made.publicKey.length > KEY_BYTES
  ) {
    throw new Refusal(
      "invalid_passkey",
      `That is not a passkey made at ${site.web_origin} with a PIN, fingerprint or face. ` +
        "Nothing was added.",
    );
  }
  return {
    name: body.name,
    challenge,
    enrolment: { credential: made.id, public_key: toBase64Url(made.publicKey), ...site },
  };
}

export async function enrolPasskey(
  commit: Commit,
  person: Person,
  { name, challenge, enrolment }: NewPasskey,
): Promise<PasskeyItem> {
  const { db, orgId } = commit;
  const { credential } = enrolment;
  // Removed passkeys count, so that an id in the log always means one key and one owner.
  if (await db.passkey.findFirst({ where: { orgId, credential } })) {
    throw new Refusal(
      "already_exists",
      "That passkey has been added before, and can be added only once. Make a new one.",
    );
  }
  refuseIfFull(await db.passkey.count({ where: { memberId: person.id, removedAt: null } }));
  if (!(await spendChallenge(commit, challenge))) {
    throw new Refusal("invalid_passkey", "The passkey's challenge was already used. Try again.");
  }
  const id = newId("passkey");
  const { index, time } = commit.append("passkey.enrolled", userActor(person), {
    passkey: id,
    member: memberRef(person),
    name,
    ...enrolment,
  });
  return passkeyItemOf(
    await db.passkey.create({
      data: {
        id,
        orgId,
        memberId: person.id,
        credential,
        name,
        enrolledIndex: index,
        createdAt: time,
      },
    }),
  );
}

/**
 * No maker is trusted above another, and checking a certificate would fetch revocation lists from
 * addresses that the caller chose.
 */
function withoutAttestation(attestationObject: string): string {
  try {
    const decoded = decodeAttestationObject(isoBase64URL.toBuffer(attestationObject));
    const bare = new Map<string, string | Uint8Array | Map<string, string>>([
      ["fmt", "none"],
      ["attStmt", new Map()],
      ["authData", decoded.get("authData")],
    ]);
    return toBase64Url(isoCBOR.encode(bare));
  } catch {
    return "";
  }
}

function refuseIfFull(passkeys: number): void {
  if (passkeys >= PASSKEYS_A_MEMBER) {
    throw new Refusal(
      "invalid_request",
      `A member can have at most ${PASSKEYS_A_MEMBER} passkeys. Remove one first.`,
    );
  }
}

function purposeOf({ via }: Person): string {
  return `enrol ${via.id}`;
}
