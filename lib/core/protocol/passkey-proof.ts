// Bytes are in base64url, as WebAuthn gives them.
import { z } from "zod";
import { grantTerms } from "./grant";

const text = z.string();

export const passkeyAssertion = z.object({
  credential: text.describe("The passkey's credential id, in base64url."),
  authenticator_data: text.describe("WebAuthn's `authenticatorData`, in base64url."),
  client_data_json: text.describe("WebAuthn's `clientDataJSON`, in base64url."),
  signature: text.describe("WebAuthn's `signature`, in base64url."),
});

/**
 * The challenge is the SHA-256 of this, in canonical form. `origin` is the log's, `person` a
 * member's id, and `digests` are sorted.
 */
const signedDecision = z.strictObject({
  v: z.literal(1),
  origin: text,
  person: text,
  decision: z.enum(["approve", "deny"]),
  reason: text,
  digests: z.array(text),
  /** Its `scope_hash` is salted by one hold, and so names that one among `digests`. */
  grant: grantTerms.optional(),
  nonce: text,
});

export const passkeyProof = passkeyAssertion.extend({ signed: signedDecision });

export type PasskeyAssertion = z.infer<typeof passkeyAssertion>;
export type SignedDecision = z.infer<typeof signedDecision>;
export type PasskeyProof = z.infer<typeof passkeyProof>;
