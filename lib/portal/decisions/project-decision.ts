// The decision table as a function of the log. Writing and checking both use it.
import { toHex } from "@/lib/core/base/bytes";
import { knownTime } from "@/lib/core/base/time";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { Appended } from "@/lib/portal/log/commit";
import type { Decision } from "@/prisma/generated/client";

export type DecisionData = EntryData<"decision.received">;
type HoldColumns = Pick<
  Decision,
  "holdId" | "parentDecisionId" | "resolution" | "resolverType" | "resolverId"
>;

/** What the first record fixes for good. */
export function firstColumns(
  orgId: string,
  { gate, decision_id, envelope_hash, session, reported }: DecisionData,
  at: Appended,
): Omit<Decision, keyof HoldColumns | "conflicts"> {
  return {
    orgId,
    gateId: gate,
    decisionId: decision_id,
    entryIndex: at.index,
    receivedAt: at.time,
    occurredAt: knownTime(reported.occurred_ts),
    verdict: reported.verdict,
    rule: reported.rule,
    envelopeHash: envelope_hash,
    verb: reported.verb,
    environment: reported.environment,
    system: reported.system,
    count: reported.count === null ? null : BigInt(reported.count),
    agentId: reported.agent_id,
    session,
    policy: null,
    requesterId: null,
    nonceHash: null,
    reason: null,
    matched: [],
    observedVerdict: null,
    observedRule: null,
    externality: null,
    amount: null,
    currency: null,
  };
}

/** The same for a decision of the built-in engine. */
export function madeColumns(
  orgId: string,
  data: EntryData<"decision.made">,
  at: Appended,
): Omit<Decision, keyof HoldColumns | "conflicts"> {
  const { action, observed, charged, verdict, rule, session, policy, reason, matched } = data;
  return {
    orgId,
    gateId: data.gate,
    decisionId: data.decision_id,
    entryIndex: at.index,
    receivedAt: at.time,
    occurredAt: at.clock,
    envelopeHash: data.envelope_hash,
    verb: action.verb,
    environment: action.environment,
    system: action.system,
    count: BigInt(action.count),
    agentId: action.agent_id,
    externality: action.externality,
    verdict,
    rule,
    session,
    policy,
    reason,
    matched,
    requesterId: data.requester?.id ?? null,
    nonceHash: data.nonce_hash,
    observedVerdict: observed?.verdict ?? null,
    observedRule: observed?.rule ?? null,
    amount: charged?.amount ?? null,
    currency: charged?.currency ?? null,
  };
}

/** What an amendment may still set, until there is a resolution. */
export function holdColumns(data: DecisionData | EntryData<"decision.made">): HoldColumns {
  const hold =
    "reported" in data
      ? data.reported.hold
      : {
          hold_id: data.hold_id,
          parent_decision_id: data.parent_decision_id,
          resolution: null,
          decided_by: null,
        };
  return {
    holdId: hold?.hold_id ?? null,
    parentDecisionId: hold?.parent_decision_id ?? null,
    resolution: hold?.resolution ?? null,
    resolverType: hold?.decided_by?.type ?? null,
    resolverId: hold?.decided_by?.id ?? null,
  };
}

/** Names the way in which a repeat contradicts the first record, or is null if it does not. */
export function conflictOf(
  first: Decision,
  { envelope_hash, reported: { verdict, rule, hold } }: DecisionData,
): string | null {
  const otherHold =
    hold && first.holdId !== null && hold.hold_id !== first.holdId ? hold.hold_id : null;
  const otherResolution =
    hold?.resolution && first.resolution !== null && hold.resolution !== first.resolution
      ? hold.resolution
      : null;
  if (
    verdict === first.verdict &&
    rule === first.rule &&
    envelope_hash === first.envelopeHash &&
    !otherHold &&
    !otherResolution
  ) {
    return null;
  }
  // A resolution is news even in a repeat whose other differences are known.
  const claim = hold?.resolution ? [hold.hold_id, hold.resolution] : [otherHold, null];
  return toHex(sha256(JSON.stringify([verdict, rule, envelope_hash, ...claim])));
}
