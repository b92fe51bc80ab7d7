import { grantNamedBy } from "@/lib/core/grants/audit/grant-ledger";
import { ENDING_TYPES } from "@/lib/core/grants/endings";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Logged } from "../version";

const BEARING_TYPES: string[] = [...ENDING_TYPES, "approval_rule.removed"];

/**
 * Shows that the context has the whole past of each earlier grant that the period uses. A proof
 * shows that an entry is in the log, but never that a revocation is not. So entries.jsonl must start
 * no later than such a grant, and all that bears on it there must be in the context.
 */
export class GrantHistory {
  /** The entry that gave each grant of the context. */
  readonly #given = new Map<string, number>();
  readonly #context = new Set<number>();
  #oldestGrant = Infinity;
  #firstLine = Infinity;

  /** Returns what is missing for this entry, or null. */
  take(entry: Entry, isContext: boolean): string | null {
    if (isContext) this.#context.add(entry.index);
    if (isContext && entry.type === "grant.given") {
      this.#given.set(entry.data.grant, entry.index);
      this.#oldestGrant = Math.min(this.#oldestGrant, entry.index);
    }
    if (isContext || entry.type !== "decision.made" || !entry.data.grant) return null;
    const given = this.#given.get(entry.data.grant.id);
    if (given === undefined || this.#firstLine <= given) return null;
    return (
      `Entry ${entry.index} uses the grant of entry ${given}, but entries.jsonl starts after ` +
      "that, so it does not show that the grant was still live."
    );
  }

  takeLeadIn({ index, type, entry }: Logged): string | null {
    this.#firstLine = Math.min(this.#firstLine, index);
    // An ending with an unknown cause may be that of any grant.
    const namesOne = entry ? this.#given.has(grantNamedBy(entry) ?? "") : type === "grant.ended";
    const mayBear = namesOne || BEARING_TYPES.includes(type);
    if (!mayBear || index < this.#oldestGrant || this.#context.has(index)) return null;
    return `context.jsonl leaves out entry ${index}, which bears on a grant.`;
  }
}
