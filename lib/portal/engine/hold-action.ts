import { PriceWanted, Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime, SECOND } from "@/lib/core/base/time";
import type { Controls } from "@/lib/core/policy/controls";
import type { Judgement } from "@/lib/core/policy/judge";
import type { RuleFacts } from "@/lib/core/protocol/approval-rule";
import { ENGINE, type EntryData } from "@/lib/core/protocol/entries";
import { numberAt, textAt, valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { knownVerb } from "@/lib/core/protocol/normalise";
import type { Recalled } from "@/lib/portal/denials/recall-denials";
import type { SealedEnvelope } from "@/lib/portal/envelopes/keep-envelopes";
import { type HeldEnvelope, remarksOn, ruleFactsOf } from "@/lib/portal/holds/hold-facts";
import { openHolds } from "@/lib/portal/holds/open-holds";
import { promisesHeartbeats } from "@/lib/portal/holds/waiters";
import type { Commit } from "@/lib/portal/log/commit";
import type { Hold } from "@/prisma/generated/client";
import { newWireId, type Request } from "./read-request";

/** Time for a client that has just seen the approval to spend it. */
const GRACE_SECONDS = 60;

/** Details must be in the sealed envelope before anyone is told of the hold, or decides it. */
export function askForOfferedDetails({ envelope }: Request): void {
  if (valueAt(envelope.value, "meta", "details_on_request") !== true) return;
  throw new Refusal(
    "details_wanted",
    "This action would be held. Send it again with its details, and without meta.details_on_request.",
  );
}

/** A tool that is like a built-in one is best priced where the disk can be seen. */
export function askToPriceAgain({ envelope, action, resubmission }: Request): void {
  const isOffered = valueAt(envelope.value, "meta", "details_on_request") === true;
  if (isOffered && action.tool?.priceAs && !resubmission) {
    throw new PriceWanted(action.tool.priceAs);
  }
}

export async function holdAction(
  commit: Commit,
  request: Request,
  sealed: SealedEnvelope,
  judgement: Recalled,
  { version, policy }: Controls["current"],
): Promise<Hold> {
  const { key } = request;
  const { gate, agent } = request.caller;
  const held = heldEnvelopeOf(request);
  const { envelope } = held;
  const wait = numberAt(envelope, "context", "max_wait_seconds");
  const seconds =
    wait === null || wait < 0
      ? policy.hold_seconds
      : Math.min(policy.hold_seconds, Math.ceil(wait) + GRACE_SECONDS);
  const opening = {
    hold: newId("hold"),
    hold_id: newWireId(),
    decision_id: request.decisionId,
    envelope_hash: request.envelopeHash,
    session: request.session,
    engine: { policy: version, agent: agent?.id ?? null },
    ...(key && { key: { key_hash: key.keyHash, call_hash: key.callHash } }),
    task: null,
    expires_at: formatTime(commit.time + BigInt(seconds) * SECOND),
    requester: agent?.member ?? null,
    ...(judgement.denial && { route_to: judgement.denial.hold }),
    ...remarksOn(held),
    matched_on: holdingFacts(request, judgement),
    reported: { ...reportedOf(request, judgement), created_ts: formatTime(commit.time) },
  };
  const [hold] = await openHolds(commit, ENGINE, gate.id, [
    { opening, envelope: sealed, hasWaiter: promisesHeartbeats(envelope) },
  ]);
  commit.wake(`feed:${gate.id}`);
  return hold as Hold;
}

/** What approval rules are matched on, if this request is held. */
export function holdingFacts(request: Request, judgement: Judgement): RuleFacts {
  const { tool } = request.action;
  const reported = reportedOf(request, judgement);
  const facts = ruleFactsOf(reported, heldEnvelopeOf(request), request.caller.gate);
  // An approval rule about the verb that the client gave still applies.
  const sentVerb = knownVerb(textAt(request.envelope.value, "action", "verb") ?? "");
  const moreVerbs = tool && sentVerb && sentVerb !== facts.verb ? [sentVerb] : [];
  return {
    ...facts,
    ...(moreVerbs.length > 0 && {
      more_verbs: [...new Set([...(facts.more_verbs ?? []), ...moreVerbs])],
    }),
    rules: judgement.matched.filter(({ effect }) => effect === "hold").map(({ rule }) => rule),
  };
}

function heldEnvelopeOf({ action, envelope }: Request): HeldEnvelope & { envelope: ExactObject } {
  return {
    envelope: action.tool?.envelope ?? envelope.value,
    reading: action.correction?.reading ?? null,
  };
}

function reportedOf(
  request: Request,
  { rule, reason }: Judgement,
): Omit<EntryData<"hold.opened">["reported"], "created_ts"> {
  const { envelope } = heldEnvelopeOf(request);
  const { system, count, agent_id } = request.action.judged;
  return {
    verb: textAt(envelope, "action", "verb") ?? "",
    environment: textAt(envelope, "target", "environment") ?? "",
    system,
    count,
    agent_id,
    rule,
    reason,
  };
}
