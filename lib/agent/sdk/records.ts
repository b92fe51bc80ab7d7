// Builds the records that a gate sends about one action, so that their fields always agree with its
// envelope.
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { envelopeHash } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { engineVerb } from "@/lib/core/protocol/normalise";
import { exactCopy } from "./json";
import type { Envelope, EvidenceRecord, FeedRow, HoldRecord, Verdict } from "./wire";

export interface DecidedAction {
  envelope: Envelope;
  rule: string;
  decisionId: string;
  decidedAt: Date;
}

/** For a gate that decides by rules of its own. */
export function decidedAction(envelope: Envelope, rule: string): DecidedAction {
  return { envelope, rule, decisionId: toHex(randomBytes(16)), decidedAt: new Date() };
}

export function holdRecordOf(
  decision: DecidedAction,
  reason: string | null,
  lifetimeSeconds: number,
): HoldRecord {
  const { envelope, decidedAt } = decision;
  return {
    ...sharedFields(decision),
    hold_id: toHex(randomBytes(16)),
    verb: envelope.action.verb,
    target_environment: envelope.target.environment,
    target_system: envelope.action.namespace,
    magnitude_count: envelope.magnitude?.count ?? 1,
    reason,
    created_ts: decidedAt.toISOString(),
    expires_ts: new Date(decidedAt.getTime() + lifetimeSeconds * 1000).toISOString(),
  };
}

export function evidenceRecordOf(decision: DecidedAction, verdict: Verdict): EvidenceRecord {
  const { action, axes, target, magnitude } = decision.envelope;
  return {
    ...sharedFields(decision),
    verdict,
    occurred_ts: decision.decidedAt.toISOString(),
    action: {
      verb: engineVerb(action.verb, axes?.reversibility ?? null),
      target_environment: target.environment,
      target_system: action.namespace,
    },
    magnitude: { count: magnitude?.count ?? 1 },
  };
}

/**
 * The hold has already delivered the envelope. With no outcome, the record says only that the gate
 * held the action.
 */
export function heldEvidenceOf(
  decision: DecidedAction,
  holdId: string,
  outcome: FeedRow | null,
): EvidenceRecord {
  const resolution =
    outcome &&
    ({ approve: "approved", deny: "rejected", expired: "expired" } as const)[outcome.decision];
  return {
    ...evidenceRecordOf(decision, "require_approval"),
    envelope: null,
    hold: { hold_id: holdId, resolution, decided_by: outcome?.decided_by },
  };
}

function sharedFields({
  envelope,
  rule,
  decisionId,
}: DecidedAction): Pick<
  HoldRecord,
  "decision_id" | "rule" | "agent_id" | "envelope" | "envelope_hash"
> {
  return {
    decision_id: decisionId,
    rule,
    agent_id: envelope.agent.id,
    envelope,
    envelope_hash: envelopeHash(exactCopy(envelope) as ExactObject),
  };
}
