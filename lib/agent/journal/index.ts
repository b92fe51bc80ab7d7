// The journal keeps what the portal must hear and could not be told. A call that finds it empty
// loads only this file.
import { join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import type { DeliveryOptions } from "./deliver";
import { journalFolder, namesIn } from "./folders";
import type { JournalItem } from "./items";
import type { Keeping } from "./keep";

export type { JournalItem };

/** It never throws. Once it says that the item is kept, that is on disk. */
export async function keepForLater(access: EngineAccess, item: JournalItem): Promise<Keeping> {
  return (await import("./keep")).keep(access, item);
}

export function hasBacklog(access: EngineAccess): boolean {
  return namesIn(join(journalFolder(access), "waiting")).length > 0;
}

/** It never throws. Gives the reason why something still waits, or null if nothing does. */
export async function deliverJournal(
  access: EngineAccess,
  options: DeliveryOptions = {},
): Promise<string | null> {
  return hasBacklog(access) ? (await import("./deliver")).deliver(access, options) : null;
}
