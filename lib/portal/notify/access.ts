// What it takes to reach a channel. All of it is encrypted, since a URL's path or a user name can
// be a secret too. Only the channel's adapter knows its shape.
import type { Platform } from "@/lib/portal/db/platform";
import { decryptSecret, encryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Channel } from "@/prisma/generated/client";

export function accessOf(platform: Platform, { id, encryptedAccess }: Channel): unknown {
  return JSON.parse(decryptSecret(platform, id, encryptedAccess));
}

export function encryptAccess(platform: Platform, channelId: string, access: unknown): string {
  return encryptSecret(platform, channelId, JSON.stringify(access));
}
