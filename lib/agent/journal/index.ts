// The journal keeps what the portal must hear and could not be told. A call that finds it empty
// loads only this file.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import type { Decision } from "@/lib/agent/sdk/wire";
import type { DeliveryOptions } from "./deliver";
import { journalFolder, listingFile, namesIn } from "./folders";
import type { JournalItem } from "./items";
import type { Keeping } from "./keep";

export type { JournalItem };

/** The journals that this process is delivering in the background. */
const underWay = new Set<string>();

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

/** It never throws, and the built-in engine's decision waits for no request. */
export async function deliverAfter(access: EngineAccess, { outage }: Decision): Promise<void> {
  // Another engine is only asked what it is, at most once a minute, and its journal then dropped.
  if (!outage) return void (await deliverJournal(access, { engine: "other" }));
  const listing = access.credentialsFile ? null : listingFile(access, outage.owner);
  if (listing && !existsSync(listing)) {
    // If this fails, the next call tries again.
    await import("./inherit").then((one) => one.inheritJournals(access, listing)).catch(() => {});
  }
  const journal = journalFolder(access);
  if (underWay.has(journal)) return;
  underWay.add(journal);
  void deliverJournal(access, { engine: "built_in" }).finally(() => underWay.delete(journal));
}
