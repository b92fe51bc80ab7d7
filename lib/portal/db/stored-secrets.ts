// Short secrets in a row's text column: encrypted for that row, in base64.
import { decryptBytes, encryptBytes } from "@/lib/portal/config/encryption";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Platform } from "./platform";

export function encryptSecret({ keys, orgId }: Platform, owner: string, text: string): string {
  const key = deriveSecret(keys, "sealing", orgId);
  return encryptBytes(key, owner, Buffer.from(text)).toString("base64");
}

export function decryptSecret({ keys, orgId }: Platform, owner: string, sealed: string): string {
  const key = deriveSecret(keys, "sealing", orgId);
  const bytes = decryptBytes(key, owner, Buffer.from(sealed, "base64"));
  if (!bytes) throw new Error("A stored secret does not authenticate: it was changed or moved.");
  return bytes.toString();
}
