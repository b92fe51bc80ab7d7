import { gateKey } from "@/lib/audit/report/hold-book";
import type { Logged } from "@/lib/audit/report/report-format";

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
    if (!entry || !("gate" in entry.data)) return;
    const holdId =
      "hold_id" in entry.data
        ? entry.data.hold_id
        : "reported" in entry.data
          ? entry.data.reported.hold?.hold_id
          : undefined;
    if (!holdId || entry.data.gate === null) return;
    const key = gateKey(entry.data.gate, holdId);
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
