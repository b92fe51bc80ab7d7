// A result says how its action stood, and findings rest on that. So it is worked out again.
import type { Entry } from "@/lib/core/protocol/entries";
import type { Authority, LoggedResult } from "@/lib/core/protocol/result";
import { authorityOfHold } from "@/lib/core/results/authority";
import { UnsoundHistory } from "../version";
import { gateKey, type KnownHold } from "./hold-book";

export class Standings {
  /** By entry: the decisions that can have a result. Only keys are kept, to save memory. */
  readonly #decisions = new Map<number, string>();

  /** Throws at a result that the entries before it do not bear out. */
  add({ index, type, data }: Entry, hold: KnownHold | undefined): void {
    if (type === "decision.made" && (data.verdict === "deny" || data.grant)) {
      this.#decisions.set(index, keyOf(data, data.grant?.id ?? null));
    }
    if (type === "decision.received" && data.reported.verdict === "deny") {
      this.#decisions.set(index, keyOf(data, null));
    }
    if (type !== "action.reported") return;
    const authority = hold ? authorityOfHeld(data, hold) : this.#authorityOfDecided(data);
    if (authority === null) {
      throw new UnsoundHistory(
        index,
        "is the result of no action that the bundle shows to be held, granted or denied",
      );
    }
    if (authority !== data.authority) {
      throw new UnsoundHistory(
        index,
        `calls its action ${data.authority}, but the entries before it make it ${authority}`,
      );
    }
  }

  #authorityOfDecided(result: LoggedResult): Authority | null {
    if (this.#decisions.get(result.about) !== keyOf(result, result.grant)) return null;
    return result.grant === null ? "denied" : "granted";
  }
}

function authorityOfHeld({ about }: LoggedResult, hold: KnownHold): Authority | null {
  if (about !== hold.openedIndex || hold.envelopeHash === null) return null;
  return authorityOfHold({
    ...hold,
    isSpent: hold.spentIndex !== null,
    isVoid: hold.voidIndex !== null,
  });
}

function keyOf(decision: { gate: string; decision_id: string }, grant: string | null): string {
  return JSON.stringify([gateKey(decision.gate, decision.decision_id), grant]);
}
