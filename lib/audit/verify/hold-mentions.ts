import type { Logged } from "@/lib/audit/report/version";
import type { Entry } from "@/lib/core/protocol/entries";

/**
 * Which entries of a bundle name which hold. Findings rest on a hold's past, so an earlier bundle
 * can show that the context leaves some of it out.
 */
export class HoldMentions {
  readonly #holds = new Map<
    string,
    { indexes: number[]; openedIndex: number | null; isInPeriod: boolean }
  >();
  #firstOfPeriod = Infinity;

  add({ index, entry }: Logged, isInPeriod: boolean): void {
    if (isInPeriod) this.#firstOfPeriod = Math.min(this.#firstOfPeriod, index);
    const key = entry && holdKeyOf(entry);
    if (!entry || !key) return;
    const hold = this.#holds.get(key) ?? { indexes: [], openedIndex: null, isInPeriod };
    hold.indexes.push(index);
    hold.isInPeriod ||= isInPeriod;
    if (entry.type === "hold.opened") hold.openedIndex = index;
    this.#holds.set(key, hold);
  }

  /**
   * An entry of `earlier` that this bundle lacks, though its period refers to that entry's hold.
   */
  leftOutOf(earlier: HoldMentions): number | undefined {
    for (const [key, { indexes, isInPeriod }] of this.#holds) {
      const known = earlier.#holds.get(key);
      if (!isInPeriod || !known || (known.openedIndex ?? Infinity) >= this.#firstOfPeriod) continue;
      const given = new Set(indexes);
      const missing = known.indexes.find(
        (index) => index < this.#firstOfPeriod && !given.has(index),
      );
      if (missing !== undefined) return missing;
    }
    return undefined;
  }
}

/** A gate's ids are unique only within it. */
function holdKeyOf({ data }: Entry): string | null {
  if ("hold_id" in data) return data.hold_id && `${data.gate} ${data.hold_id}`;
  if (!("reported" in data) || !("hold" in data.reported)) return null;
  if (!data.reported.hold?.hold_id) return null;
  return `${data.gate} ${data.reported.hold.hold_id}`;
}
