// A passkey signs the decision itself, so an auditor can check it without trusting the portal.
import { challengeOf } from "@/lib/core/approval-rules/check-assertion";
import { randomBytes, toBase64Url, toHex, utf8 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { MINUTE } from "@/lib/core/base/time";
import { equalSecrets, hmacSha256 } from "@/lib/core/crypto/primitives";
import type { GrantTerms } from "@/lib/core/protocol/grant";
import type {
  ChallengeBody,
  DecisionChallenge,
  SetDecisionBody,
} from "@/lib/core/protocol/deciding-api";
import type { PasskeyProof, SignedDecision } from "@/lib/core/protocol/passkey-proof";
import type { Person } from "@/lib/core/protocol/permissions";
import { deriveSecret } from "@/lib/portal/config/keys";
import { now } from "@/lib/portal/db/clock";
import { maskQuotedSecrets } from "@/lib/portal/envelopes/mask-quoted-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { ownerOfAssertion } from "@/lib/portal/people/passkey-assertions";
import type { Prisma } from "@/prisma/generated/client";
import { readTerms, sourceOf } from "./give-grant";

const NONCE_LIFETIME = 10n * MINUTE;

export async function challengeForDecision(
  portal: Portal,
  person: Person,
  body: ChallengeBody,
): Promise<DecisionChallenge> {
  const passkeys = await portal.db.passkey.findMany({
    where: { memberId: person.id, removedAt: null },
    select: { credential: true },
  });
  if (passkeys.length === 0) {
    throw new Refusal("passkey_required", "You have no passkey yet. Add one on the Account page.");
  }
  const nonce = signNonce(portal, person, `${now() + NONCE_LIFETIME}.${toHex(randomBytes(16))}`);
  const pending: Prisma.HoldWhereInput = { status: "pending", digest: { in: body.digests } };
  const reason = await maskReason(portal, pending, body.reason);
  let grant: GrantTerms | undefined;
  if (body.grant) {
    const holds = await portal.db.hold.findMany({ where: { ...pending, orgId: portal.orgId } });
    const ids = holds.map(({ id }) => id);
    grant = await readTerms(portal, sourceOf(body.grant, body.decision, ids), body.grant);
  }
  const statement = statementOf(portal, person, { ...body, reason, grant }, nonce);
  const challenge = toBase64Url(challengeOf(statement));
  return {
    nonce,
    challenge,
    rp_id: new URL(portal.url).hostname,
    credentials: passkeys.map(({ credential }) => credential),
  };
}

/** The reason as it is signed and logged: with no secret of the holds that it decides. */
export async function maskReason(
  portal: Portal,
  holds: Prisma.HoldWhereInput,
  reason: string,
): Promise<string> {
  const where = { ...holds, orgId: portal.orgId };
  const rows = await portal.db.hold.findMany({ where, select: { openedIndex: true } });
  return maskQuotedSecrets(
    portal,
    rows.map(({ openedIndex }) => openedIndex),
    reason,
  );
}

/**
 * Null if the decision comes with no signature. One that does not verify refuses it, even where no
 * rule asks for one.
 */
export async function checkSignedDecision(
  portal: Portal,
  person: Person,
  { passkey, holds, decision, reason }: SetDecisionBody,
  grant: GrantTerms | undefined,
): Promise<PasskeyProof | null> {
  if (!passkey) return null;
  const { nonce, ...assertion } = passkey;
  const [expiry = "", random] = nonce.split(".");
  if (
    !equalSecrets(utf8(nonce), utf8(signNonce(portal, person, `${expiry}.${random}`))) ||
    BigInt(expiry) < now()
  ) {
    throw new Refusal(
      "invalid_passkey",
      "The passkey's challenge has expired, or was given to another session. Nothing was decided.",
    );
  }
  const signed = statementOf(
    portal,
    person,
    { decision, reason, grant, digests: holds.map(({ digest }) => digest) },
    nonce,
  );
  if ((await ownerOfAssertion(portal, assertion, challengeOf(signed))) !== person.id) {
    throw new Refusal(
      "invalid_passkey",
      "That is not a signature of this very decision by a passkey of yours. Nothing was decided.",
    );
  }
  return { ...assertion, signed };
}

export async function requirePasskeyCurrent(
  { db, orgId }: Commit,
  { credential }: PasskeyProof,
): Promise<void> {
  if (!(await db.passkey.findFirst({ where: { orgId, credential, removedAt: null } }))) {
    throw new Refusal("invalid_passkey", "That passkey has been removed. Nothing was decided.");
  }
}

function statementOf(
  portal: Portal,
  person: Person,
  { decision, reason, digests, grant }: Omit<ChallengeBody, "grant"> & { grant?: GrantTerms },
  nonce: string,
): SignedDecision {
  return {
    v: 1,
    origin: portal.log.keyring.origin,
    person: person.id,
    decision,
    reason,
    digests: digests.toSorted(),
    ...(grant && { grant }),
    nonce,
  };
}

/**
 * It needs no table: a signature that is sent again names holds on which its signer has already
 * voted, and fills no second seat.
 */
function signNonce({ keys, orgId }: Portal, person: Person, text: string): string {
  const key = deriveSecret(keys, "decision nonces", orgId);
  const mac = toHex(hmacSha256(key, `${person.via.id} ${text}`));
  return `${text}.${mac.slice(0, 32)}`;
}
