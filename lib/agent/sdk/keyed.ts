// A hold that outlives its process. Its key finds it again, so nothing here sends heartbeats or
// withdraws it. Nothing fails open either: the key may stand for a hold that a person has denied.
import { PortalError } from "./request";
import type { EngineClient } from "./engine-client";
import { type Answer, decideInFull, faultOf, personOf, type PreparedAction } from "./govern";
import { membersOf } from "./json";
import { approvalWords, type Outcome, outcomeOf } from "./outcome";
import type { Decision, Envelope } from "./wire";

export interface AskOptions {
  /** Names this one call, in 1 to 256 characters. Keep it, since `resume` needs the same. */
  key: string;
  /** How long its hold should last. By default, and at most, as long as the policy allows. */
  holdSeconds?: number;
  /** Ends this attempt. The hold stays. */
  signal?: AbortSignal;
}

export interface ResumeOptions extends AskOptions {
  /** How long to wait if nobody has decided yet; 0 by default. */
  waitSeconds?: number;
}

export interface KeyedOutcome extends Outcome {
  key: string;
  /** The hold's deadline, by which its approval must also be used. Null if there is no hold. */
  expiresAt: string | null;
  /** Says so, if the hold lasts less than `holdSeconds`. Null otherwise. */
  shortened: string | null;
}

/** One try at a keyed action. `envelope` is the one that was sent last. */
export interface KeyedStep extends PreparedAction {
  decision?: Decision;
}

export const KEYS_UNKNOWN =
  "This gate's engine does not know keys, so it could not find a hold again. " +
  "Use a gate on Holdpoint's built-in engine, or wait for the approval in one process.";
const LONGEST_KEY = 256;
const KEY_REUSED = 409;
const SAME_PLACE =
  "A command or a file tool must also be resumed in the folder where it was asked.";

export function checkKeyedOptions({ key, holdSeconds = 0, waitSeconds = 0 }: ResumeOptions): void {
  if (typeof key !== "string" || key === "" || key.length > LONGEST_KEY) {
    throw new TypeError(`key must be a text of 1 to ${LONGEST_KEY} characters.`);
  }
  for (const [name, seconds] of Object.entries({ holdSeconds, waitSeconds })) {
    if (!Number.isFinite(seconds) || seconds < 0) {
      throw new TypeError(`${name} must be a number of seconds, from 0 up.`);
    }
  }
}

/** Opens the key's hold if need be, or tells how it stands. It throws on a fault. */
export async function askByKey(
  engine: EngineClient,
  step: KeyedStep,
  options: AskOptions,
): Promise<Answer> {
  const decision = await decideInFull(step, (envelope) =>
    engine.decide(withKey(envelope, options, false), options),
  );
  if (decision.hold_id !== undefined && decision.hold_status === undefined) {
    // Nobody could ever use this hold's approval.
    await engine.withdraw(decision.hold_id, "Its engine does not know keys.").catch(() => {});
    throw new Error(KEYS_UNKNOWN);
  }
  step.decision = decision;
  if (decision.decision === "allow") return { status: "allowed", cause: "" };
  if (decision.decision === "deny") return refusalOf(decision);
  return decision.hold_status === "approved"
    ? { status: "ready", cause: `${personOf(decision.decided_by ?? null)} approved it.` }
    : { status: "pending", cause: decision.shortened?.message ?? "" };
}

/** As `askByKey`, but it uses an approval. */
export async function resumeByKey(
  engine: EngineClient,
  step: KeyedStep,
  options: ResumeOptions,
): Promise<Answer> {
  const { waitSeconds: seconds = 0, signal } = options;
  const asked = await askByKey(engine, step, options);
  const holdId = step.decision?.hold_id;
  if (holdId === undefined || !["pending", "ready"].includes(asked.status)) return asked;
  const hold =
    asked.status === "ready"
      ? await engine.read(holdId, { signal })
      : await engine.wait(holdId, { seconds, signal });
  signal?.throwIfAborted();
  if (!hold) return asked;

  // The portal asks only the request that opens a hold to price its tool as the policy says.
  const heldAs = membersOf(membersOf(hold.envelope).context).priced_as;
  if (typeof heldAs === "string" && heldAs !== step.envelope.context?.priced_as) {
    Object.assign(step, await step.pricedAs?.(heldAs));
  }
  // The portal compares the files as they were read for this envelope, which may be a while ago.
  const changed = hold.status === "approved" ? await step.changedFile?.() : null;
  if (changed) {
    const cause = `${changed} changed while the action waited, so the approval does not cover it.`;
    return { status: "unanswered", cause };
  }
  step.decision = await engine.spendKeyed(withKey(step.envelope, options, true), { signal });
  const { decision, hold_status, decided_by = null, decided_reason } = step.decision;
  if (decision === "deny") return refusalOf(step.decision);
  if (decision !== "allow" || hold_status !== "consumed") return asked;
  return {
    status: "approved",
    cause: approvalWords(step.decision, decided_reason),
    approvedBy: decided_by && personOf(decided_by),
  };
}

export function keyedFaultOf(error: unknown, signal: AbortSignal | undefined): Answer {
  const fault = faultOf(error, signal);
  const isReused = error instanceof PortalError && error.status === KEY_REUSED;
  return isReused ? { ...fault, cause: `${fault.cause} ${SAME_PLACE}` } : fault;
}

export function keyedOutcomeOf(
  key: string,
  { status, cause, approvedBy = null }: Answer,
  step: KeyedStep | undefined,
): KeyedOutcome {
  const { decision, envelope } = step ?? {};
  return {
    ...outcomeOf(status, cause, decision, envelope?.action.verb === "read"),
    approvedBy,
    key,
    expiresAt: decision?.expires_ts ?? null,
    shortened: decision?.shortened?.message ?? null,
  };
}

function withKey(envelope: Envelope, { key, holdSeconds }: AskOptions, spend: boolean): Envelope {
  return {
    ...envelope,
    context: { ...envelope.context, max_wait_seconds: holdSeconds },
    meta: { ...membersOf(envelope.meta), key, spend },
  };
}

function refusalOf({ rule, reason, hold_status, decided_by, decided_reason }: Decision): Answer {
  if (hold_status === "rejected" && decided_by) {
    return { status: "denied", cause: `${personOf(decided_by)} said: “${decided_reason}”` };
  }
  if (hold_status === undefined) {
    return { status: "denied", cause: `By the rule ${rule}: ${reason}` };
  }
  return { status: hold_status === "expired" ? "unanswered" : "denied", cause: reason };
}
