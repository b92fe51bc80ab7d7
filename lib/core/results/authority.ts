// How a held action stood when its result came. The portal writes it by this rule, and its
// self-check and the verifier work it out again by the same.
import type { Authority } from "@/lib/core/protocol/result";

export interface HoldStanding {
  /** How the hold ended. Null or `pending` while it is open. */
  outcome: string | null;
  /** What its gate said, if that is how it ended. */
  gateResolution: string | null;
  isByEngine: boolean;
  isSpent: boolean;
  isVoid: boolean;
}

export function authorityOfHold(hold: HoldStanding): Authority {
  const { outcome, gateResolution } = hold;
  if (outcome === "denied") return "denied";
  if (outcome === "resolved_at_gate") {
    if (gateResolution === "approved") return "approved_at_gate";
    return gateResolution === "rejected" ? "denied" : "unapproved";
  }
  // An approval from the built-in engine releases its action only by being spent. Another engine
  // spends its own, and may say so late or never.
  const isReleased = !hold.isByEngine || hold.isSpent;
  return outcome === "approved" && !hold.isVoid && isReleased ? "approved" : "unapproved";
}

/** Whether nobody had let the action run, here or at its gate. */
export function wasUnreleased(authority: unknown): authority is "denied" | "unapproved" {
  return authority === "denied" || authority === "unapproved";
}
