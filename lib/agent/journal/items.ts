// One file for each item, so that hooks need no lock and a kill leaves no half of one. Its name has
// all that counting and ordering need: TIME-RANDOM.CREDENTIAL.BYTES.KIND.json.
import { join } from "node:path";
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import { namesIn } from "./folders";

export interface UngovernedRecord {
  record_id: string;
  ran_at: string;
  fail_mode: FailMode;
  envelope: object;
}

export type JournalItem =
  { kind: "result"; report: object } | { kind: "ungoverned"; record: UngovernedRecord };

export interface KeptItem {
  name: string;
  path: string;
  kind: JournalItem["kind"];
  /** The fingerprint of the token under which it was kept. */
  credential: string;
  bytes: number;
  keptAt: number;
}

/** The portal will never take what is `refused`, which stays until a person removes it. */
type Shelf = "waiting" | "refused";

const NAME = /^(\d+)-\w+\.(\w+)\.(\d+)\.(result|ungoverned)\.json$/;

/** Oldest first. */
export function itemsIn(journal: string, shelf: Shelf): KeptItem[] {
  return namesIn(join(journal, shelf))
    .sort()
    .flatMap((name) => {
      const [, time, credential = "", bytes, kind] = NAME.exec(name) ?? [];
      if (!kind) return [];
      return {
        name,
        path: join(journal, shelf, name),
        kind: kind as KeptItem["kind"],
        credential,
        bytes: Number(bytes),
        keptAt: Number(time),
      };
    });
}
