// Bytes are in base64url, as WebAuthn gives them.
import { z } from "zod";

const text = z.string();

export const passkeyAssertion = z.object({
  credential: text,
  authenticator_data: text,
  client_data_json: text,
  signature: text,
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
  nonce: text,
});

export const passkeyProof = passkeyAssertion.extend({ signed: signedDecision });

export type PasskeyAssertion = z.infer<typeof passkeyAssertion>;
export type SignedDecision = z.infer<typeof signedDecision>;
export type PasskeyProof = z.infer<typeof passkeyProof>;
