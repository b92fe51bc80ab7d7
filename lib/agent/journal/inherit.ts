// A token that is stored in no file has a journal of its own, which would be stranded when it is
// replaced. So each is listed under its owner, and a new one takes over what the others left.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { systemCode } from "@/lib/core/base/errors";
import { allJournalsFolder, journalFolder, namesIn } from "./folders";
import { itemsIn } from "./items";

/** `listing` is written last, so that the next call finishes what a kill cut short. */
export function inheritJournals(access: EngineAccess, listing: string): void {
  const own = journalFolder(access);
  // An agent's credential may report the results of its own actions only.
  const takesResults = access.token.startsWith("rfx_gate_");
  const items = namesIn(dirname(listing))
    .filter((name) => name !== basename(own))
    .flatMap((name) => itemsIn(join(allJournalsFolder(), name), "waiting"))
    .filter(({ kind }) => kind === "ungoverned" || takesResults);
  if (items.length > 0) mkdirSync(join(own, "waiting"), { recursive: true, mode: 0o700 });
  for (const { name, path } of items) {
    try {
      renameSync(path, join(own, "waiting", name));
    } catch (error) {
      if (systemCode(error) !== "ENOENT") throw error;
    }
  }
  mkdirSync(dirname(listing), { recursive: true, mode: 0o700 });
  writeFileSync(listing, "", { mode: 0o600 });
}
