import { Refusal } from "@/lib/core/base/errors";
import { formatTime, type Micros, SECOND } from "@/lib/core/base/time";
import { isBatchSignature, SIGNATURE_FORM } from "@/lib/core/crypto/batch-signature";
import { limits } from "@/lib/core/protocol/limits";

interface SignedRequest {
  timestamp: string | undefined;
  signature: string | undefined;
  body: Uint8Array;
  /**
   * Other forms of the body that a client may have signed, worked out only if the bytes do not
   * match.
   */
  otherForms(): Iterable<string>;
}

export function checkSignature(
  { timestamp, signature, body, otherForms }: SignedRequest,
  key: Uint8Array,
  time: Micros,
): void {
  if (!timestamp) {
    throw new Refusal("missing_signature", "The X-Reeflex-Timestamp header is missing.");
  }
  if (!signature) {
    throw new Refusal("missing_signature", "The X-Reeflex-Signature header is missing.");
  }
  if (!/^\d{1,18}$/.test(timestamp)) {
    throw new Refusal(
      "invalid_timestamp",
      "The X-Reeflex-Timestamp header must be a whole number of seconds since 1970.",
    );
  }
  const serverSeconds = time / SECOND;
  const skew = BigInt(timestamp) - serverSeconds;
  if (skew > limits.clockSkewSeconds || -skew > limits.clockSkewSeconds) {
    const offset = skew > 0n ? `${skew} seconds ahead of` : `${-skew} seconds behind`;
    throw new Refusal(
      "stale_timestamp",
      `The request's timestamp is ${offset} the server's time, ${formatTime(time)} (${serverSeconds}), and at most ${limits.clockSkewSeconds} are allowed: check the gate's clock.`,
    );
  }
  if (!SIGNATURE_FORM.test(signature)) {
    throw new Refusal(
      "invalid_signature",
      "The signature must be hmac-sha256= and 64 lower-case hex digits.",
    );
  }
  if (isBatchSignature(signature, key, timestamp, body)) return;
  for (const form of otherForms()) if (isBatchSignature(signature, key, timestamp, form)) return;
  throw new Refusal(
    "invalid_signature",
    "The signature does not match the body: check the gate's signing key.",
  );
}
