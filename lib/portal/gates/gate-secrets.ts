import { type Bytes, fromHex, randomBytes, toHex } from "@/lib/core/base/bytes";
import { mintToken } from "@/lib/core/crypto/tokens";
import type { GateSecrets } from "@/lib/core/protocol/gates-api";
import type { Platform } from "@/lib/portal/db/platform";
import { encryptSecret, decryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Gate } from "@/prisma/generated/client";

/**
 * The token is sealed with the key, because a one-time token must be able to deliver both to the
 * gate's host.
 */
export function mintGateSecrets(
  platform: Platform,
  id: string,
): { secrets: GateSecrets; columns: Pick<Gate, "tokenHash" | "stub" | "encryptedSecrets"> } {
  const { token, hash, stub } = mintToken("gate");
  const key = toHex(randomBytes(32));
  return {
    secrets: { id, gate_token: token, evidence_signing_key: key },
    columns: {
      tokenHash: hash,
      stub,
      encryptedSecrets: encryptSecret(platform, id, `${token} ${key}`),
    },
  };
}

export function openGateSecrets(platform: Platform, { id, encryptedSecrets }: Gate): GateSecrets {
  const [gate_token = "", evidence_signing_key = ""] = decryptSecret(
    platform,
    id,
    encryptedSecrets,
  ).split(" ");
  return { id, gate_token, evidence_signing_key };
}

const signingKeys = new WeakMap<Gate, Bytes>();

/** Opened once for a row that many requests share. */
export function signingKeyOf(platform: Platform, gate: Gate): Bytes {
  const key =
    signingKeys.get(gate) ?? fromHex(openGateSecrets(platform, gate).evidence_signing_key);
  if (!key) throw new Error("A gate's signing key is not hex.");
  signingKeys.set(gate, key);
  return key;
}
