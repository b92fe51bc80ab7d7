import { randomBytes, toBase64Url, toHex } from "@/lib/core/base/bytes";
import { sha256 } from "./primitives";

export const tokenPrefixes = {
  gate: "rfx_gate_",
  registration: "rfx_reg_",
  agent: "rfx_ac_",
  personal: "hp_",
  invitation: "hpi_",
  setup: "hps_",
} as const;

export interface MintedToken {
  /** Shown once. */
  token: string;
  hash: string;
  /** Enough to tell two tokens apart in a list. */
  stub: string;
}

export function mintToken(kind: keyof typeof tokenPrefixes): MintedToken {
  const prefix = tokenPrefixes[kind];
  const token = prefix + toBase64Url(randomBytes(32));
  return { token, hash: hashToken(token), stub: `${token.slice(0, prefix.length + 4)}…` };
}

/** A fast hash is enough: a token has 256 random bits, so there is nothing to guess. */
export function hashToken(token: string): string {
  return toHex(sha256(token));
}
