// What the portal recorded about each hold. A gate's claim can come at any later time, so a few
// facts are kept about every one.
import { type Authentication, clockOf, type Entry } from "@/lib/core/protocol/entries";
import { UnsoundHistory } from "../version";
import type { HoldEnding } from "./report-format";

export type HoldEntry = Extract<Entry, { data: { hold: string; hold_id: string } }>;

export interface KnownHold {
  id: string;
  openedIndex: number;
  /** Null for the hold of a task, which is no action's. */
  envelopeHash: string | null;
  expiresAt: string | null;
  /** Null while it is open. */
  outcome: HoldEnding | null;
  /** Dropped when it ends, to save memory. `means` is how each voter was authenticated. */
  opening: {
    entry: Entry<"hold.opened">;
    digest: string;
    means: Map<string, Authentication>;
  } | null;
  closedIndex: number | null;
  closedAt: string | null;
  decidedBy: string | null;
  /** What the gate said, if that is how the hold ended. */
  gateResolution: string | null;
  voidIndex: number | null;
  spentIndex: number | null;
  /** The built-in engine opened it, so its action is released only when the approval is spent. */
  isByEngine: boolean;
  hasArguments: boolean;
  /**
   * A gate may report one approval in two ways: on the held decision, and as the allowed
   * resubmission.
   */
  claimedBy: { held?: Claimant; allowed?: Claimant } | null;
}

export interface Claimant {
  decisionId: string;
  index: number;
}

export class HoldBook {
  readonly #byHoldId = new Map<string, KnownHold>();
  readonly #byDecisionId = new Map<string, KnownHold>();

  open(entry: Entry<"hold.opened">, digest: string): KnownHold {
    const { hold: id, gate, hold_id, decision_id, envelope_hash } = entry.data;
    if (this.#byHoldId.has(gateKey(gate, hold_id))) {
      throw new UnsoundHistory(entry.index, "opens a hold a second time");
    }
    const hold: KnownHold = {
      id,
      openedIndex: entry.index,
      envelopeHash: entry.data.task ? null : envelope_hash,
      expiresAt: entry.data.expires_at,
      outcome: null,
      opening: { entry, digest, means: new Map() },
      closedIndex: null,
      closedAt: null,
      decidedBy: null,
      gateResolution: null,
      voidIndex: null,
      spentIndex: null,
      isByEngine: entry.data.engine !== null,
      hasArguments: entry.data.envelope?.has_arguments ?? false,
      claimedBy: null,
    };
    this.#byHoldId.set(gateKey(gate, hold_id), hold);
    this.#byDecisionId.set(gateKey(gate, decision_id), hold);
    return hold;
  }

  of({ index, data }: HoldEntry | Entry<"action.reported">): KnownHold {
    const hold = this.#byHoldId.get(gateKey(data.gate, data.hold_id ?? ""));
    if (!hold || hold.id !== data.hold) {
      throw new UnsoundHistory(index, "is about a hold whose opening is not in the bundle");
    }
    return hold;
  }

  /** The hold that a gate's record names, or else the one opened for the same decision. */
  namedBy({
    gate,
    decision_id,
    reported,
  }: Entry<"decision.received">["data"]): KnownHold | undefined {
    return reported.hold
      ? this.#byHoldId.get(gateKey(gate, reported.hold.hold_id))
      : this.#byDecisionId.get(gateKey(gate, decision_id));
  }

  madeFor({ gate, hold_id }: Entry<"decision.made">["data"]): KnownHold | undefined {
    return hold_id === null ? undefined : this.#byHoldId.get(gateKey(gate, hold_id));
  }

  stillOpen(): KnownHold[] {
    return [...this.#byHoldId.values()].filter((hold) => hold.outcome === null);
  }
}

export function outcomeOf(entry: HoldEntry): HoldEnding | null {
  if (entry.type === "hold.decided") {
    return entry.data.decision === "approve" ? "approved" : "denied";
  }
  if (entry.type === "hold.expired") return "expired";
  if (entry.type === "hold.withdrawn") return "withdrawn";
  return entry.type === "hold.resolved_at_gate" ? "resolved_at_gate" : null;
}

export function closeHold(hold: KnownHold, outcome: HoldEnding, entry: HoldEntry): void {
  hold.outcome = outcome;
  hold.opening = null;
  hold.closedIndex = entry.index;
  hold.closedAt = clockOf(entry);
  if (entry.type === "hold.decided") hold.decidedBy = entry.data.person.email;
  if (entry.type === "hold.resolved_at_gate") hold.gateResolution = entry.data.reported.resolution;
}

/** A gate's ids are unique only within it. */
export function gateKey(gate: string, id: string): string {
  return [gate, id].join(" ");
}
