// An ungoverned action has a row among the decisions, so that lists, search and erasure find it. Its
// verdict there is one that no engine gives, and whatever counts verdicts passes over it.
import { toHex } from "@/lib/core/base/bytes";
import { knownTime } from "@/lib/core/base/time";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { EntryData } from "@/lib/core/protocol/entries";
import { UNGOVERNED } from "@/lib/core/protocol/ungoverned";
import type { Appended } from "@/lib/portal/log/commit";
import type { Decision } from "@/prisma/generated/client";

type Data = EntryData<"action.ungoverned">;

/** It goes by the member, since a repeat may come with the credential that replaced the first. */
export function rowKeyOf({ gate, requester, record_id }: Data): {
  gate: string;
  decision_id: string;
} {
  const hash = toHex(sha256(JSON.stringify([requester?.id ?? null, record_id])));
  return { gate, decision_id: `${UNGOVERNED}-${hash.slice(0, 32)}` };
}

export function ungovernedRow(orgId: string, data: Data, at: Appended): Decision {
  const { reported } = data;
  return {
    orgId,
    gateId: data.gate,
    decisionId: rowKeyOf(data).decision_id,
    entryIndex: at.index,
    receivedAt: at.time,
    occurredAt: knownTime(reported.ran_at),
    verdict: UNGOVERNED,
    rule: `holdpoint.fail_mode/${reported.fail_mode}`,
    envelopeHash: data.envelope_hash,
    verb: reported.verb,
    environment: reported.environment,
    system: reported.system,
    count: BigInt(reported.count),
    agentId: reported.agent_id,
    externality: reported.externality,
    session: data.session,
    requesterId: data.requester?.id ?? null,
    holdId: null,
    parentDecisionId: null,
    resolution: null,
    resolverType: null,
    resolverId: null,
    policy: null,
    nonceHash: null,
    reason: null,
    matched: [],
    observedVerdict: null,
    observedRule: null,
    amount: null,
    currency: null,
    conflicts: [],
  };
}
