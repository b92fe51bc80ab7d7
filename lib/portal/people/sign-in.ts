import type { PublicKeyCredentialRequestOptionsJSON } from "@simplewebauthn/server";
import { toBase64Url } from "@/lib/core/base/bytes";
import type { PasskeyAssertion } from "@/lib/core/protocol/passkey-proof";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import { newChallenge, openChallenge, spendChallenge } from "./challenges";
import { checkPassword } from "./check-password";
import { ownerOfAssertion } from "./passkey-assertions";
import { passkeySite } from "./passkey-site";
import { refuseIfSsoRequired } from "./read-sso";
import { endSession, startSession, type ClientInfo } from "./sessions";

const SIGN_IN = "sign in";

/** The new session's id, or null if that is not a member's password. */
export async function signInWithPassword(
  reader: Reader,
  email: string,
  password: string,
  clientInfo: ClientInfo,
): Promise<string | null> {
  await refuseIfSsoRequired(reader);
  const member = await checkPassword(reader, email, password, clientInfo.address);
  if (!member) return null;
  const session = await startSession(reader, member.id, clientInfo);
  // A password change during the slow check found no session to end. The lock waits for one that is
  // still committing.
  const unchanged = await reader.db.$queryRaw<unknown[]>`
    SELECT 1 FROM member
    WHERE id = ${member.id} AND password_hash = ${member.passwordHash} FOR SHARE`;
  if (unchanged.length > 0) return session;
  await endSession(reader, session);
  return null;
}

/** The options name no credential, so they tell a stranger nothing about who is a member. */
export function passkeySignInOptions(platform: Platform): PublicKeyCredentialRequestOptionsJSON {
  return {
    challenge: toBase64Url(newChallenge(platform, SIGN_IN)),
    rpId: passkeySite(platform.url).rp_id,
    userVerification: "required",
    timeout: 300_000,
  };
}

/** The new session's id, or null unless a member's passkey signed a fresh challenge. */
export async function signInWithPasskey(
  portal: Portal,
  challengeText: string,
  assertion: PasskeyAssertion,
  clientInfo: ClientInfo,
): Promise<string | null> {
  await refuseIfSsoRequired(portal);
  const challenge = openChallenge(portal, SIGN_IN, challengeText);
  const memberId = challenge && (await ownerOfAssertion(portal, assertion, challenge.bytes));
  if (!challenge || !memberId || !(await spendChallenge(portal, challenge))) return null;
  const session = await startSession(portal, memberId, clientInfo, "passkey_sign_in");
  // As with a password: a removal meanwhile found no session to end.
  const current = await portal.db.$queryRaw<unknown[]>`
    SELECT 1 FROM passkey
    WHERE org_id = ${portal.orgId} AND credential = ${assertion.credential}
      AND removed_at IS NULL FOR SHARE`;
  if (current.length > 0) return session;
  await endSession(portal, session);
  return null;
}
