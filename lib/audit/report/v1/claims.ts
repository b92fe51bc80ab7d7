// Compares what gates say about holds with what the portal recorded.
import { RESUBMISSION_RULE } from "./entry-parts";
import { type Entry } from "./entries";
import { CLOCK_SKEW_SECONDS, secondsBetween } from "./figures";
import type { Findings, Place } from "./findings";
import { type Claimant, gateKey, type KnownHold } from "./hold-book";

export type DecisionEntry = Entry<"decision.received" | "decision.amended" | "decision.conflicted">;

/**
 * A record of a held action whose hold has not arrived. It still may, since a connector sends them
 * in either order.
 */
interface Unmatched {
  at: Place;
  gate: string;
  what: string;
  /** What the gate said became of it, if a person or agent there settled it. */
  claim: (Place & { resolution: string }) | null;
  /** The first resolution that it reported, with which the hold will open closed. */
  resolution: string | null;
  /** Where it first claimed an approval for each envelope hash. */
  approvals: Map<string, Place>;
  claimedBy: KnownHold["claimedBy"];
  /** Only records from before the period name it. */
  isEarlier: boolean;
}

/** What a gate would call each outcome. */
const AS_RESOLUTION = {
  approved: "approved",
  denied: "rejected",
  expired: "expired",
  withdrawn: "expired",
};

export class Claims {
  readonly #unmatched = new Map<string, Unmatched>();

  constructor(
    private readonly findings: Findings,
    private readonly gateName: (id: string) => string,
  ) {}

  /**
   * An earlier period's record raises nothing by itself, but it may have used an approval up, or be
   * about a hold that arrives now.
   */
  addEarlierDecision(entry: DecisionEntry, hold: KnownHold | undefined): void {
    const resolution = resolutionOf(entry);
    const holder = hold ?? this.#awaitHold(entry, resolution, null);
    if (holder && resolution === "approved") claimApproval(holder, entry);
  }

  /**
   * The engine's own spending is no claim, but a gate that then allows another action on that
   * approval has claimed it twice.
   */
  noteMade({ index, data }: Entry<"decision.made">, hold: KnownHold | undefined): void {
    if (hold && data.rule === RESUBMISSION_RULE) {
      hold.claimedBy ??= {};
      hold.claimedBy.allowed ??= { decisionId: data.decision_id, index };
    }
  }

  addEarlierHold(entry: Entry<"hold.opened">, hold: KnownHold): void {
    hold.claimedBy = this.#stopAwaiting(entry)?.claimedBy ?? null;
  }

  add(entry: DecisionEntry, hold: KnownHold | undefined): void {
    const { gate, decision_id, reported } = entry.data;
    const resolution = resolutionOf(entry);
    const decider = reported.hold?.decided_by;
    const says = `${this.gateName(gate)} says that hold ${reported.hold?.hold_id} was ${resolution}`;
    if (entry.type === "decision.conflicted") {
      this.findings.raise(
        "conflicting_repeat",
        entry,
        [],
        `${this.gateName(gate)} sent decision ${decision_id} again, as ${reported.verdict} ` +
          `under ${reported.rule}.`,
      );
    }
    if (resolution && resolution !== "expired" && decider?.type === "agent") {
      this.findings.raise(
        "resolved_by_agent",
        entry,
        [hold?.openedIndex ?? null],
        `${says} by the agent ${decider.id}.`,
      );
    }

    const holder = hold ?? this.#awaitHold(entry, resolution, says);
    const earlier = holder && resolution === "approved" ? claimApproval(holder, entry) : null;
    if (earlier) {
      this.findings.raise(
        "approval_claimed_twice",
        entry,
        [earlier.index, hold?.openedIndex ?? null],
        `${says}, for decision ${earlier.decisionId} and again for ${decision_id}.`,
      );
    }
    if (hold && resolution) this.#compare(entry, resolution, hold, says);
  }

  arrive(entry: Entry<"hold.opened">, hold: KnownHold): void {
    const { approvals = [], claimedBy = null, resolution = null } = this.#stopAwaiting(entry) ?? {};
    const says = `${this.gateName(entry.data.gate)} says that hold ${entry.data.hold_id} was approved`;
    hold.claimedBy = claimedBy;
    for (const [envelopeHash, claim] of approvals) {
      if (envelopeHash !== hold.envelopeHash) {
        this.findings.raise(
          "approval_for_another_action",
          claim,
          [entry.index],
          `${says}, for an action with another envelope hash.`,
        );
      }
      // With no resolution the hold opens pending, so nothing else would show that the action has
      // already been allowed.
      else if (resolution === null) {
        this.findings.raise(
          "claim_contradicts_record",
          claim,
          [entry.index],
          `${says}, before it had reached the inbox.`,
        );
      }
    }
  }

  finish(): void {
    for (const { at, gate, what, claim, isEarlier } of this.#unmatched.values()) {
      if (isEarlier) continue;
      this.findings.raise(
        "held_never_shown",
        at,
        [],
        `${this.gateName(gate)} reported ${what} as held, but no such hold had reached the ` +
          "inbox by the end of the period.",
      );
      if (claim) {
        this.findings.raise(
          "resolved_only_at_gate",
          claim,
          [at.index],
          `${this.gateName(gate)} says that ${what}, which never reached the inbox, was ` +
            `${claim.resolution}.`,
        );
      }
    }
  }

  #stopAwaiting({ data }: Entry<"hold.opened">): Unmatched | undefined {
    const key = gateKey(data.gate, `hold ${data.hold_id}`);
    const unmatched = this.#unmatched.get(key);
    this.#unmatched.delete(key);
    this.#unmatched.delete(gateKey(data.gate, `decision ${data.decision_id}`));
    return unmatched;
  }

  /** `says` is null for a record from before the period. */
  #awaitHold(
    { index, time, data }: DecisionEntry,
    resolution: string | null,
    says: string | null,
  ): Unmatched | null {
    const { gate, decision_id, envelope_hash, reported } = data;
    if (!reported.hold && reported.verdict !== "require_approval") return null;
    // An amendment can name the hold of a decision that first came without one.
    if (reported.hold) this.#unmatched.delete(gateKey(gate, `decision ${decision_id}`));
    const what = reported.hold ? `hold ${reported.hold.hold_id}` : `decision ${decision_id}`;
    const unmatched: Unmatched = this.#unmatched.get(gateKey(gate, what)) ?? {
      at: { index, time },
      gate,
      what,
      claim: null,
      resolution: null,
      approvals: new Map(),
      claimedBy: null,
      isEarlier: true,
    };
    unmatched.isEarlier &&= says === null;
    if (resolution && resolution !== "expired") unmatched.claim ??= { index, time, resolution };
    if (resolution === "approved" && !unmatched.approvals.has(envelope_hash)) {
      unmatched.approvals.set(envelope_hash, { index, time });
    }
    if (says && resolution && unmatched.resolution && resolution !== unmatched.resolution) {
      const code =
        resolution === "approved" ? "approval_after_denial_or_expiry" : "claim_contradicts_record";
      this.findings.raise(
        code,
        { index, time },
        [unmatched.at.index],
        `${says}, but it had reported it as ${unmatched.resolution}.`,
      );
    }
    unmatched.resolution ??= reported.hold?.resolution ?? null;
    this.#unmatched.set(gateKey(gate, what), unmatched);
    return unmatched;
  }

  #compare(entry: DecisionEntry, resolution: string, hold: KnownHold, says: string): void {
    const { envelope_hash, reported } = entry.data;
    const related = [hold.openedIndex, hold.closedIndex, hold.voidIndex];
    const deadline = hold.expiresAt;
    const outcome = outcomeAt(hold, entry.time);
    const ours =
      outcome === "resolved_at_gate" ? hold.gateResolution : outcome && AS_RESOLUTION[outcome];
    const record =
      outcome === "resolved_at_gate"
        ? `it had reported it as ${ours}`
        : `the portal has it as ${hold.voidIndex !== null ? "void" : (outcome ?? "pending")}`;
    if (resolution === "approved" && envelope_hash !== hold.envelopeHash) {
      this.findings.raise(
        "approval_for_another_action",
        entry,
        related,
        `${says}, for an action with another envelope hash.`,
      );
    }
    // A resolution of a pending hold is what ends it, and is reported as that. A resubmission alone
    // does not.
    if (outcome === null && reported.hold?.resolution && hold.envelopeHash !== null) {
      hold.gateResolution = resolution;
      return;
    }
    // An approval that was made void, or ran out unused, reads as expired to a gate.
    const hasLapsed =
      outcome === "approved" &&
      hold.claimedBy === null &&
      deadline !== null &&
      deadline <= entry.time;
    if ((hold.voidIndex !== null || hasLapsed) && resolution === "expired") return;
    const claimedBy = reported.hold?.decided_by?.id;
    if (
      resolution === "approved" &&
      outcome !== null &&
      (ours !== "approved" || hold.voidIndex !== null)
    ) {
      this.findings.raise(
        "approval_after_denial_or_expiry",
        entry,
        related,
        `${says}, but ${record}.`,
      );
    } else if (
      ours === "approved" &&
      reported.verdict === "allow" &&
      deadline !== null &&
      secondsBetween(deadline, reported.occurred_ts) > CLOCK_SKEW_SECONDS
    ) {
      this.findings.raise(
        "approval_after_denial_or_expiry",
        entry,
        related,
        `${says}, and that it allowed the action at ${reported.occurred_ts}, after the ` +
          `deadline of ${deadline}.`,
      );
    } else if (resolution !== ours) {
      this.findings.raise("claim_contradicts_record", entry, related, `${says}, but ${record}.`);
    } else if (
      claimedBy &&
      hold.decidedBy !== null &&
      samePersonKey(claimedBy) !== samePersonKey(hold.decidedBy)
    ) {
      this.findings.raise(
        "claim_contradicts_record",
        entry,
        related,
        `${says} by ${claimedBy}, but the portal has ${hold.decidedBy}.`,
      );
    }
  }
}

/** The entry that ends a hold follows the whole batch, which can hold a second claim about it. */
function outcomeAt(hold: KnownHold, time: string): KnownHold["outcome"] {
  if (hold.outcome) return hold.outcome;
  if (hold.expiresAt !== null && hold.expiresAt <= time) return "expired";
  return hold.gateResolution ? "resolved_at_gate" : null;
}

/** Some clients report an approval only by allowing its resubmission. */
function resolutionOf({ data: { reported } }: DecisionEntry): string | null {
  const isResubmission = reported.verdict === "allow" && reported.rule === RESUBMISSION_RULE;
  return reported.hold ? (reported.hold.resolution ?? (isResubmission ? "approved" : null)) : null;
}

/** Returns the other decision that has claimed this approval in the same way, if there is one. */
function claimApproval(
  holder: Pick<KnownHold, "claimedBy">,
  { index, data }: DecisionEntry,
): Claimant | null {
  const way = data.reported.verdict === "allow" ? "allowed" : "held";
  holder.claimedBy ??= {};
  holder.claimedBy[way] ??= { decisionId: data.decision_id, index };
  const first = holder.claimedBy[way];
  return first.decisionId === data.decision_id ? null : first;
}

/** Reeflex's engine writes an approver as `human:<email>`, and in any letter case. */
function samePersonKey(id: string): string {
  return id
    .trim()
    .toLowerCase()
    .replace(/^human:/, "");
}
