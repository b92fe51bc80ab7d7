// Each grant's life, as a function of the log. The audit and the report both read it so.
import { clockOf, type Entry } from "@/lib/core/protocol/entries";
import type { GrantEndCause } from "@/lib/core/protocol/grant";
import { ENDING_TYPES, endingBy } from "../endings";

export interface GrantEnd {
  cause: GrantEndCause | "expired" | "used_up";
  time: string;
  /** Null if it ran out of time, which has no entry. */
  entry: number | null;
  by: string | null;
  reason: string | null;
}

export interface KnownGrant {
  entry: Entry<"grant.given">;
  uses: number;
  moved: number;
  /** The first entry that ended it or used it up, even one from after its time ran out. */
  closing: (GrantEnd & { entry: number; wasInTime: boolean }) | null;
}

export class GrantLedger {
  readonly #grants = new Map<string, KnownGrant>();

  get all(): KnownGrant[] {
    return [...this.#grants.values()];
  }

  get(id: string): KnownGrant | undefined {
    return this.#grants.get(id);
  }

  /** Takes entries in order, and passes over those that concern no grant. */
  add(entry: Entry): void {
    if (entry.type === "grant.given") {
      this.#grants.set(entry.data.grant, { entry, uses: 0, moved: 0, closing: null });
    } else if (entry.type === "grant.ended") {
      close(this.get(entry.data.grant), entry, entry.data.cause, entry.data.reason);
    } else if (entry.type === "decision.made" && entry.data.grant) {
      const grant = this.get(entry.data.grant.id);
      if (!grant) return;
      grant.uses += 1;
      grant.moved = entry.data.grant.moved ?? 0;
      if (grant.uses >= grant.entry.data.uses) close(grant, entry, "used_up");
    } else if (ENDING_TYPES.includes(entry.type)) {
      for (const grant of this.#grants.values()) {
        const cause = grant.closing ? null : endingBy(grant.entry.data, entry);
        if (cause) close(grant, entry, cause);
      }
    }
  }
}

/** How a grant had ended by `time`, or null if it was still live. */
export function endOf({ entry, closing }: KnownGrant, time: string): GrantEnd | null {
  if (closing?.wasInTime) {
    const { cause, by, reason } = closing;
    return { cause, time: closing.time, entry: closing.entry, by, reason };
  }
  const { expires_at } = entry.data;
  if (!closing && time < expires_at) return null;
  return { cause: "expired", time: expires_at, entry: null, by: null, reason: null };
}

/** The id of the grant that an entry gives, uses or ends. */
export function grantNamedBy({ type, data }: Entry): string | null {
  if (type === "grant.given" || type === "grant.ended") return data.grant;
  return type === "decision.made" ? (data.grant?.id ?? null) : null;
}

function close(
  grant: KnownGrant | undefined,
  entry: Entry,
  cause: GrantEnd["cause"],
  reason: string | null = null,
): void {
  if (!grant) return;
  const { index, time, actor } = entry;
  grant.closing ??= {
    cause,
    time,
    entry: index,
    by: cause === "revoked" ? (actor.name ?? actor.id) : null,
    reason,
    wasInTime: clockOf(entry) < grant.entry.data.expires_at,
  };
}
