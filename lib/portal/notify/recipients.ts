import type { Reader } from "@/lib/portal/db/platform";
import type { Channel } from "@/prisma/generated/client";
import type { Recipient } from "./adapter";
import { adapterOf } from "./registry";

/** A channel's recipients now, and none if it is disabled. With `id`, only that one. */
export async function readRecipients(
  reader: Reader,
  channel: Channel,
  id?: string,
): Promise<Recipient[]> {
  if (channel.disabledAt !== null) return [];
  const adapter = adapterOf(channel);
  return adapter.audience === "members" ? adapter.recipients(reader, id) : [{ id: "", name: null }];
}
