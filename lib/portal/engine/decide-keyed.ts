// A request with a key is judged as any other until it is held. After that, its hold answers it.
import { PriceWanted, Refusal } from "@/lib/core/base/errors";
import { type Micros, SECOND } from "@/lib/core/base/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import { invalidField } from "@/lib/core/protocol/check-input";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { numberAt, textAt, valueAt } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { spanWords } from "@/lib/core/wording/durations";
import { wordAction } from "@/lib/core/wording/word-action";
import { databaseNow, now } from "@/lib/portal/db/clock";
import { type Caller, requireCallersCurrent } from "@/lib/portal/gates/authenticate-caller";
import { type VerifiedHold, verifyHold } from "@/lib/portal/holds/verify-hold";
import type { Portal } from "@/lib/portal/log/log";
import type { Hold } from "@/prisma/generated/client";
import { type CallKey, findKeyedHold, hashKey, identityOf, KeyTaken } from "./call-keys";
import { decide } from "./decide";
import { holdFields } from "./decide-reply";
import { whyKeyIsRefused } from "./key-words";
import { readRequest } from "./read-request";
import { resubmissionOf } from "./resubmission";
import { wireStatusOf } from "./wire-holds";

export async function decideEnvelope(
  portal: Portal,
  caller: Caller,
  sent: ReceivedEnvelope,
): Promise<DecideReply> {
  const key = textAt(sent.value, "meta", "key");
  const spends = valueAt(sent.value, "meta", "spend") !== false;
  if (!spends && valueAt(sent.value, "approval", "present") === true) {
    throw invalidField(["meta", "spend"], "must not be false when approval.present is true");
  }
  if (key === null) return decide(portal, await readRequest(portal, caller, sent));
  // Reviewers and auditors can read an envelope, and the key is its caller's alone. An envelope
  // with a key is kept to be resumed later, so it promises no heartbeats. Nor may it pass for one
  // that the portal priced.
  const meta = Object.entries(sent.value.meta as ExactObject).filter(
    ([name]) => !["key", "heartbeat", "priced_by"].includes(name),
  );
  const value = { ...sent.value, meta: Object.fromEntries(meta) };
  const hashes = hashKey(portal, caller, key, identityOf(value));
  const callKey = { ...hashes, spends, isNew: false, isPricedHere: false };
  return decideKeyed(portal, caller, { value, text: compactJson(value) }, callKey);
}

export async function decideKeyed(
  portal: Portal,
  caller: Caller,
  envelope: ReceivedEnvelope,
  key: CallKey,
): Promise<DecideReply> {
  const id = await findKeyedHold(portal, key);
  if (id !== null) return answerFromHold(portal, caller, envelope, key, id);
  try {
    return await decideAfresh(portal, caller, envelope, key);
  } catch (error) {
    const taken = error instanceof KeyTaken ? await findKeyedHold(portal, key) : null;
    if (taken === null) throw error;
    return answerFromHold(portal, caller, envelope, key, taken);
  }
}

async function decideAfresh(
  portal: Portal,
  caller: Caller,
  envelope: ReceivedEnvelope,
  key: CallKey,
): Promise<DecideReply> {
  const request = await readRequest(portal, caller, envelope, key);
  return decide(portal, request, (opened) => ({
    hold_status: "pending",
    ...shortening(opened, envelope.value),
  }));
}

async function answerFromHold(
  portal: Portal,
  caller: Caller,
  envelope: ReceivedEnvelope,
  key: CallKey,
  id: string,
): Promise<DecideReply> {
  // No commit may follow, which is where a remembered credential is otherwise checked.
  await requireCallersCurrent(portal, [caller]);
  const { found, time } = await readHold(portal, id);
  const status = wireStatusOf(found.hold, time);
  const held = found.envelope.state === "kept" ? found.envelope.value : null;
  const isSameCall = found.hold.callHash === key.callHash;
  const isSpend = status === "approved" && key.spends;
  if (held && (isSpend || !isSameCall)) askToPriceAsHeld(envelope.value, held);
  if (!isSameCall) {
    throw new Refusal(
      "key_reused",
      "This key already has a hold, for another tool, input, session or agent. " +
        "Each call needs a key of its own.",
    );
  }
  if (status === "pending" || (status === "approved" && !isSpend)) {
    return {
      ...stillHeld(found, held ?? {}),
      ...aboutHold(portal, found.hold),
      hold_status: status,
    };
  }

  // The call's hash proves that both envelopes were built here from the same call. The held one is
  // spent, since its hints, or the portal's version, may have given it another price.
  const spent = key.isPricedHere && held ? { value: held, text: compactJson(held) } : envelope;
  const request = await readRequest(portal, caller, spent, key, (judged) =>
    resubmissionOf(found, time, caller, spent.value, judged),
  );
  const reply = await decide(portal, request);
  if (reply.decision === "allow") {
    return { ...reply, ...aboutHold(portal, found.hold), hold_status: "consumed" };
  }
  // An approval may have been spent, voided or outlived while this request waited for the lock.
  const after = status === "approved" ? await readHold(portal, id) : { found, time };
  const statusAfter = wireStatusOf(after.found.hold, after.time);
  const isHoldsFault = statusAfter !== "approved" || reply.rule === RULES.validation;
  return {
    ...reply,
    ...(isHoldsFault && { reason: whyKeyIsRefused(after.found, statusAfter) }),
    ...aboutHold(portal, after.found.hold),
    hold_status: statusAfter,
  };
}

/**
 * A client that was asked to price its tool as a built-in one does not remember that in its next
 * process, and could never match its own hold.
 */
function askToPriceAsHeld(sent: ExactObject, held: ExactObject): void {
  const builtIn = textAt(held, "context", "priced_as");
  const isOffered = valueAt(sent, "meta", "details_on_request") === true;
  if (isOffered && builtIn !== null && textAt(sent, "context", "priced_as") !== builtIn) {
    throw new PriceWanted(builtIn);
  }
}

/** A deadline must be ahead by both clocks, so the time is the later of the two. */
async function readHold(
  portal: Portal,
  id: string,
): Promise<{ found: VerifiedHold; time: Micros }> {
  const { log } = portal;
  const found = await log.snapshot((reader) => verifyHold(reader, log, id));
  if (found.altered) throw new Refusal("log_unverified", found.altered);
  const theirs = await databaseNow(portal);
  const ours = now();
  return { found, time: theirs > ours ? theirs : ours };
}

/** The answer that opened the hold. */
function stillHeld({ hold, opening }: VerifiedHold, held: ExactObject): DecideReply {
  const { headline } = wordAction(held);
  return {
    decision: "require_approval",
    reason: opening?.reported.reason ?? "",
    rule: hold.rule,
    ...(headline !== null && { headline }),
    obligations: [],
    modulation: null,
    decision_id: hold.decisionId,
    ...shortening(hold, held),
  };
}

function aboutHold(portal: Portal, hold: Hold): Partial<DecideReply> {
  const { decidedBy, closedReason } = hold;
  return {
    ...holdFields(portal, hold),
    ...(decidedBy !== null && {
      decided_by: `human:${decidedBy}`,
      decided_reason: closedReason ?? "",
    }),
  };
}

function shortening(hold: Hold, held: ExactObject): Pick<DecideReply, "shortened"> {
  const asked = numberAt(held, "context", "max_wait_seconds") ?? 0;
  const seconds = Math.round(Number(hold.expiresAt - hold.openedAt) / Number(SECOND));
  if (asked <= seconds || !Number.isFinite(asked)) return {};
  const message =
    `This hold lasts ${spanWords(seconds)}, which is less than was asked, because the policy ` +
    "allows no longer. An admin can change that on the Policy page.";
  return { shortened: { asked_seconds: asked, seconds, message } };
}
