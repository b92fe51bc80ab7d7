// The denials that are remembered. They have no table: like the settings, they are worked out from
// their entries, so a decision needs no query to know them.
import { knownTime, type Micros } from "@/lib/core/base/time";
import type { EntryData } from "@/lib/core/protocol/entries";
import { defineSetting } from "@/lib/portal/log/read-settings";
import { type Asker, keyOfAsker } from "./denial-marks";

export type Denial = EntryData<"hold.denial_remembered">;

export class Denials {
  readonly #byAsker = new Map<string, Denial[]>();

  /** The latest first. */
  standing(asker: Asker, time: Micros): Denial[] {
    return this.#of(asker).filter(({ until }) => knownTime(until) > time);
  }

  /** Even one whose time is over. */
  find(asker: Asker, holdId: string | null): Denial | undefined {
    return this.#of(asker).find((denial) => denial.hold_id === holdId);
  }

  add(denial: Denial): void {
    this.#byAsker.set(keyOfAsker(denial), [denial, ...this.#of(denial)]);
  }

  #of(asker: Asker): Denial[] {
    return this.#byAsker.get(keyOfAsker(asker)) ?? [];
  }
}

export const DENIALS = defineSetting(
  ["hold.denial_remembered", "hold.denial_lifted"],
  (entries) => {
    const lifts = entries.filter(({ type }) => type === "hold.denial_lifted");
    const lifted = new Set(lifts.map(({ data }) => data.hold));
    const denials = new Denials();
    for (const { type, data } of entries) {
      if (type === "hold.denial_remembered" && !lifted.has(data.hold)) denials.add(data);
    }
    return denials;
  },
);
