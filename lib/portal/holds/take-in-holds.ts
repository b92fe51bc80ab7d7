import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime, knownTime } from "@/lib/core/base/time";
import type { CommandReading } from "@/lib/core/policy/read-command";
import type { Checked } from "@/lib/core/protocol/check-batch";
import { gateActor } from "@/lib/core/protocol/entries";
import { actionText, actorText } from "@/lib/core/protocol/envelope";
import { sessionOf } from "@/lib/core/protocol/envelope-schema";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import type { HoldRecord } from "@/lib/core/protocol/gate-records";
import { type SealedEnvelope, weightOf } from "@/lib/portal/envelopes/keep-envelopes";
import { withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { requireGatesCurrent } from "@/lib/portal/gates/authenticate-gate";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { forgetDecisionsOf } from "@/lib/portal/search/blocks";
import type { Gate, Hold } from "@/prisma/generated/client";
import { appendToHold, expireIfDue, findGateHolds } from "./change-hold";
import { findEarlierClaims } from "./gate-claims";
import { remarksOn, ruleFactsOf } from "./hold-facts";
import { sealPushedAside } from "./large-holds";
import { type NewHold, openHolds } from "./open-holds";
import { promisesHeartbeats } from "./waiters";

type Arrival = Checked<HoldRecord> & {
  sealed: SealedEnvelope | null;
  reading: CommandReading | null;
};

/** Opening a hold takes several times as long as appending an entry. */
const HOLD_WEIGHT = 4;

/**
 * Returns how many of the records were new. A gate's token names no person, so its holds have no
 * requester.
 */
export async function takeInHolds(
  portal: Portal,
  gate: Gate,
  records: Checked<HoldRecord>[],
): Promise<number> {
  const arrivals: Arrival[] = [];
  for (const record of records) arrivals.push(await arrivalOf(record, gate));
  const weight = HOLD_WEIGHT * records.length + weightOf(records);
  return portal.log.commit((commit) => recordHolds(commit, gate, arrivals), weight, gate.id);
}

async function recordHolds(commit: Commit, gate: Gate, arrivals: Arrival[]): Promise<number> {
  await requireGatesCurrent(commit, [gate]);
  const fresh = await withoutRepeats(commit, gate, arrivals);
  const claims = await findEarlierClaims(commit, gate, fresh);
  const endIfOver = (hold: Hold): void => {
    const claim = claims.get(hold.holdId);
    if (claim) appendToHold(commit, hold, "hold.resolved_at_gate", gateActor(gate), claim);
    else expireIfDue(commit, hold);
  };
  const newHolds = fresh.map((arrival) => ({
    opening: openingOf(gate, arrival),
    envelope: arrival.sealed,
    hasWaiter: !!arrival.envelope && promisesHeartbeats(arrival.envelope.value),
    onOpened: endIfOver,
  }));
  const holds = await openHolds(commit, gateActor(gate), gate.id, newHolds);
  await forgetDecisionsOf(commit, gate.id, holds);
  return holds.length;
}

async function arrivalOf(record: Checked<HoldRecord>, gate: Gate): Promise<Arrival> {
  const { envelope } = record;
  if (!envelope) return { ...record, sealed: null, reading: null };
  // Pricing a whole batch in one go would keep other gates waiting.
  await new Promise(setImmediate);
  return { ...record, ...(await sealPushedAside(envelope, gate)) };
}

/**
 * A repeat that describes another action refuses the batch: one approval must never release a
 * second action.
 */
async function withoutRepeats(commit: Commit, gate: Gate, arrivals: Arrival[]): Promise<Arrival[]> {
  const stored = await findGateHolds(
    commit,
    gate.id,
    arrivals.map((arrival) => arrival.hold_id),
  );
  const fresh = new Map<string, Arrival>();
  for (const [index, arrival] of arrivals.entries()) {
    const hold = stored.get(arrival.hold_id);
    const first = hold
      ? { decision_id: hold.decisionId, envelope_hash: hold.envelopeHash }
      : fresh.get(arrival.hold_id);
    if (!first) {
      fresh.set(arrival.hold_id, arrival);
      continue;
    }
    const field = (["decision_id", "envelope_hash"] as const).find(
      (name) => first[name] !== arrival[name],
    );
    if (field || hold?.taskId) throw conflict(index, field ?? "envelope");
    if (!arrival.envelope) continue;
    const firstEnvelope = hold
      ? await storedEnvelopeText(commit, hold)
      : fresh.get(arrival.hold_id)?.envelope?.text;
    // An erased envelope cannot be compared, so a repeat that brings one is refused too.
    if (firstEnvelope === arrival.envelope.text) continue;
    const { value } = arrival.envelope;
    // An adapter that repeats the engine's hold has its own timestamps.
    const held =
      hold && hold.policy !== null && firstEnvelope
        ? (parseExact(firstEnvelope) as ExactObject)
        : null;
    if (!held || actionText(held) !== actionText(value) || actorText(held) !== actorText(value)) {
      throw conflict(index, "envelope");
    }
  }
  return [...fresh.values()];
}

async function storedEnvelopeText(commit: Commit, hold: Hold): Promise<string | undefined> {
  for await (const [, stored] of withEnvelopes(commit, [{ index: Number(hold.openedIndex) }])) {
    if (typeof stored !== "string") return stored.body;
  }
  return undefined;
}

function conflict(index: number, field: string): Refusal {
  return new Refusal(
    "hold_conflict",
    `Record ${index}: ${field} differs from the first record with this hold_id, and a hold never changes. Send a new hold_id.`,
  );
}

function openingOf(gate: Gate, arrival: Arrival): NewHold["opening"] {
  const reported = {
    verb: arrival.verb,
    environment: arrival.target_environment,
    system: arrival.target_system ?? null,
    count: arrival.magnitude_count ?? null,
    agent_id: arrival.agent_id ?? null,
    rule: arrival.rule,
    reason: arrival.reason ?? null,
    created_ts: arrival.created_ts,
  };
  const held = { envelope: arrival.envelope?.value ?? null, reading: arrival.reading };
  const facts = ruleFactsOf(reported, held, gate);
  return {
    hold: newId("hold"),
    hold_id: arrival.hold_id,
    decision_id: arrival.decision_id,
    envelope_hash: arrival.envelope_hash,
    expires_at: arrival.expires_ts ? formatTime(knownTime(arrival.expires_ts)) : null,
    session: arrival.envelope && sessionOf(arrival.envelope.value),
    engine: null,
    task: null,
    requester: null,
    ...remarksOn(held),
    matched_on: facts,
    reported,
  };
}
