// Checks the engine's decisions against the entries before them, since a pause or a policy can be
// hidden in the database for a moment. The portal's own check and the offline verifier both use it.
import { RULES } from "@/lib/core/protocol/base-pack";
import { clockOf, type Entry } from "@/lib/core/protocol/entries";
import { Controls } from "./controls";

type LiveHold = Pick<Entry<"hold.opened">["data"], "session" | "envelope_hash" | "expires_at"> & {
  isByEngine: boolean;
  isApproved: boolean;
};

const ENDINGS = [
  "hold.expired",
  "hold.withdrawn",
  "hold.resolved_at_gate",
  "hold.voided",
  "hold.spent",
];

export class EngineAudit {
  readonly #controls = new Controls();
  /** The holds that are open, or have an approval that the engine could still spend. */
  readonly #holds = new Map<string, LiveHold>();
  #lastSpend: { entry: Entry<"hold.spent">; hold: LiveHold | undefined } | null = null;

  /**
   * `isContext` marks an entry from before a bundle's period, whose neighbours may be left out.
   * Returns what is wrong with it, or null.
   */
  take(entry: Entry, isContext: boolean = false): string | null {
    const objection = isContext ? null : this.#objectTo(entry);
    this.#controls.add(entry);
    this.#follow(entry);
    return objection && `Entry ${entry.index} ${objection}.`;
  }

  #follow(entry: Entry): void {
    const { type, data } = entry;
    if (type === "hold.opened") {
      this.#holds.set(data.hold, {
        session: data.session,
        envelope_hash: data.envelope_hash,
        expires_at: data.expires_at,
        isByEngine: data.engine !== null,
        isApproved: false,
      });
    }
    if (!("hold" in data) || data.hold === null) return;
    const hold = this.#holds.get(data.hold);
    if (entry.type === "hold.spent") this.#lastSpend = { entry, hold };
    if (type === "hold.decided" && data.decision === "approve" && hold?.isByEngine) {
      hold.isApproved = true;
    } else if (type === "hold.decided" || ENDINGS.includes(type)) {
      this.#holds.delete(data.hold);
    }
  }

  #objectTo(entry: Entry): string | null {
    const { type, data } = entry;
    if (type === "hold.voted" || type === "hold.decided") {
      const session = this.#holds.get(data.hold)?.session ?? null;
      const isPaused = this.#controls.whyPaused(data.gate, session) !== null;
      return data.decision === "approve" && isPaused ? "is an approval during a pause" : null;
    }
    if (entry.type !== "decision.made") return null;
    const { rule, policy, observed, gate, session, verdict, action } = entry.data;
    if (rule === RULES.resubmission && !this.#spentItsApproval(entry)) {
      return "allows a resubmission without spending an approval of that action that was still good";
    }
    if (policy !== this.#controls.versions.at(-1)?.data.version) {
      return "is a decision under another policy than the log gives at that point";
    }
    if (observed !== null && !this.#controls.isObserving(gate)) {
      return "is a decision in observe mode, which its gate was not in";
    }
    return verdict !== "deny" && action.verb !== "read" && this.#controls.whyPaused(gate, session)
      ? "lets an action go on during a pause"
      : null;
  }

  #spentItsApproval({ index, data }: Entry<"decision.made">): boolean {
    if (!this.#lastSpend?.hold?.isApproved) return false;
    const { entry: spend, hold } = this.#lastSpend;
    const isItsOwn =
      spend.index === index - 1 &&
      spend.data.gate === data.gate &&
      spend.data.hold_id === data.hold_id &&
      spend.data.decision_id === data.decision_id;
    return (
      isItsOwn &&
      hold.envelope_hash === data.envelope_hash &&
      clockOf(spend) < (hold.expires_at ?? "")
    );
  }
}
