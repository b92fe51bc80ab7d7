import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@/lib/core/base/errors";
import type { BasedOn } from "@/lib/core/protocol/based-on";

/**
 * Refuses a stale save, and belongs within the commit that saves. `current` has the fields that the
 * save would replace. `basedOn` may have more, so that a caller can send back all that it read.
 */
export function refuseIfChanged(what: string, basedOn: BasedOn, current: object): void {
  if (basedOn === undefined) return;
  // A clone has plain objects, whichever parser made the original.
  const seen = structuredClone(basedOn);
  const fields = Object.entries(structuredClone(current));
  if (fields.every(([name, value]) => isDeepStrictEqual(value, seen[name] ?? null))) return;
  throw new Refusal(
    "outdated",
    `${what} changed after you began, so nothing was saved. Open it again to see the change.`,
  );
}
