// What a client does with verdicts. A single action is a batch of one.
import { OutageNotes } from "@/lib/agent/journal/notes";
import { messageOf } from "@/lib/core/base/errors";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import type { EngineAccess, EngineClient, Patience } from "./engine-client";
import { sendHeartbeats, withHeartbeats } from "./heartbeats";
import { membersOf } from "./json";
import { approvalWords, letsRun, type Outcome, outcomeOf, type OutcomeStatus } from "./outcome";
import { PortalError, uptimeMs } from "./request";
import type { Decision, Envelope, Hold } from "./wire";

/** What may run when the portal cannot be reached. Such an action is reported when it is back. */
export type { FailMode };

export interface HeldAction {
  envelope: Envelope;
  decision: Decision & { hold_id: string };
}

export interface Answer {
  status: OutcomeStatus;
  cause: string;
  approvedBy?: string | null;
}

export interface Governing {
  access: EngineAccess;
  /** It applies unless an admin has set one for the gate. */
  fail: FailMode;
  seconds: number;
  signal?: AbortSignal;
  onHold?(held: HeldAction): void;
  beforeSpend?(): Promise<void>;
  /** Answers for all the holds, in place of the portal. */
  resolve?(held: HeldAction[]): Promise<Answer>;
}

/** An action that is ready to be asked about. */
export interface PreparedAction {
  envelope: Envelope;
  /** The envelope with what only a reviewer needs. It is called if the action would be held. */
  withDetails?(): Promise<Envelope>;
  /** The same call, priced as the built-in tool that the policy says its tool is like. */
  pricedAs?(builtIn: string): Promise<PreparedAction>;
  /** Reads the files behind the action again. Null if they are as the envelope has them. */
  changedFile?(): Promise<string | null>;
  /** Whether the fail mode `confined` covers it. Only a priced call can tell. */
  isConfinedWork?: () => Promise<boolean>;
}

/** Its `envelope` is the one that was sent last, so a spend repeats what was held. */
interface Step extends PreparedAction {
  decision: Decision | null;
  answer: Answer | null;
  /** The hold as it stood when the wait ended. */
  hold?: Hold;
  hasChanged?: boolean;
  /** The fail mode that lets it run, if it got no decision. */
  failedOpen?: FailMode;
}

type HeldStep = Step & HeldAction;

/** When a signal aborts with this reason, it is logged as the reason for withdrawing. */
export const AGENT_GONE = "The agent that asked is no longer running.";
const GIVEN_UP = "The agent stopped waiting.";
/** It names no file, since the log cannot be erased. */
const FILE_CHANGED = "A file that the action runs or applies changed while it waited.";
const DETAILS_WANTED = 428;
/** A request that failed later than this met silence, and no closed port. */
const SILENCE_MS = 2500;
/** In a known outage, a call that may go on anyway gives a silent portal only this long. */
export const BRIEF_TRY: Patience = { once: true, seconds: 1 };
const SKIPPED: Answer = { status: "skipped", cause: "" };

/** Either every action may run, or none may. */
export async function governBatch(
  engine: EngineClient,
  actions: PreparedAction[],
  governing: Governing,
): Promise<Outcome[]> {
  const steps = actions.map((action): Step => ({ ...action, decision: null, answer: null }));
  const holdIds = (): string[] => steps.flatMap(({ decision }) => decision?.hold_id ?? []);
  const stopHeartbeats = sendHeartbeats(engine, holdIds);
  return governSteps(engine, steps, governing).finally(stopHeartbeats);
}

async function governSteps(
  engine: EngineClient,
  steps: Step[],
  governing: Governing,
): Promise<Outcome[]> {
  const isRefused = (): boolean => steps.some(({ answer }) => answer && !letsRun(answer.status));
  for (const step of steps) {
    if (!isRefused()) await decide(engine, step, governing);
  }

  const held = steps.filter(
    (step): step is HeldStep => step.decision?.decision === "require_approval",
  );
  if (held.length > 0 && !isRefused()) {
    try {
      for (const { envelope, decision } of held) governing.onHold?.({ envelope, decision });
      const resolved = await governing.resolve?.(
        held.map(({ envelope, decision }) => ({ envelope, decision })),
      );
      if (resolved) for (const step of held) step.answer = resolved;
      else await awaitApprovals(engine, held, governing);
      if (!isRefused()) await governing.beforeSpend?.();
      // An allowed action of the batch has waited too.
      for (const step of steps) {
        if (!isRefused()) await checkFiles(step);
      }
      for (const step of held) {
        if (!resolved && !isRefused()) await spend(engine, step, governing.signal);
      }
    } catch (error) {
      for (const step of held) step.answer = faultOf(error, governing.signal);
    }
  }
  if (!isRefused()) await recordUngoverned(steps, governing.access);
  if (isRefused()) {
    for (const step of steps) {
      if (!step.answer || letsRun(step.answer.status)) step.answer = SKIPPED;
    }
    const givenUp = governing.signal?.reason === AGENT_GONE ? AGENT_GONE : GIVEN_UP;
    // If this fails too, the hold still ends once its heartbeats have stopped.
    await Promise.allSettled(
      held.map(({ decision, answer, hasChanged }) => {
        const reason = answer === SKIPPED ? "Another action of its batch was refused." : givenUp;
        return engine.withdraw(decision.hold_id, hasChanged ? FILE_CHANGED : reason);
      }),
    );
  }
  return steps.map(({ envelope, decision, answer }) => {
    const { status, cause, approvedBy = null } = answer ?? SKIPPED;
    return { ...outcomeOf(status, cause, decision, envelope.action.verb === "read"), approvedBy };
  });
}

/**
 * A fault of the portal's own, a refused credential, a rate limit or a full server is an answer of
 * a kind, so nothing fails open on those.
 */
export function faultOf(error: unknown, signal: AbortSignal | undefined): Answer {
  if (signal?.aborted) return { status: "unanswered", cause: "The wait was interrupted." };
  return {
    status: error instanceof PortalError && error.isOutage ? "unreachable" : "failed",
    cause: messageOf(error),
  };
}

export function refusalOf({ status, decided_by, reason }: Hold): Answer {
  if (status === "rejected") {
    return { status: "denied", cause: `${personOf(decided_by)} said: “${reason}”` };
  }
  if (status === "consumed") return { status: "denied", cause: "Its approval was already used." };
  return {
    status: "unanswered",
    cause: decided_by
      ? "Its approval lapsed or was made void before it was used."
      : `The hold has ended${reason ? `: ${reason}` : ""}`,
  };
}

async function decide(
  engine: EngineClient,
  step: Step,
  { access, fail, signal }: Governing,
): Promise<void> {
  const known = new OutageNotes(access);
  const { outage } = known;
  const isHurried = outage !== null && (await objectionOf(step, fail, known)) === null;
  let patience: Patience = {};
  if (isHurried) patience = outage === "silent" ? BRIEF_TRY : { once: true };
  const started = uptimeMs();
  let needsPerson = false;
  try {
    step.decision = await decideInFull(
      step,
      (envelope) => decideUnlessAborted(engine, envelope, patience, signal),
      // It would be held, or its first price is wrong, so no outage may let it run now.
      () => {
        needsPerson = true;
        patience = {};
      },
    );
    const { decision, rule, reason } = step.decision;
    if (decision === "allow") step.answer = { status: "allowed", cause: "" };
    if (decision === "deny") {
      step.answer = { status: "denied", cause: `By the rule ${rule}: ${reason}` };
    }
  } catch (error) {
    const fault = faultOf(error, signal);
    step.answer = fault;
    // They are read again, since another call may have been held while this one waited.
    const notes = new OutageNotes(access);
    if (needsPerson) notes.bar(step.envelope);
    if (needsPerson || fault.status !== "unreachable") return;
    const objection = await objectionOf(step, fail, notes);
    if (objection !== null) {
      step.answer = { ...fault, cause: `${fault.cause} ${objection}`.trim() };
      return;
    }
    step.answer = { ...fault, status: "failed_open" };
    step.failedOpen = notes.failMode ?? fail;
    // A brief try proves little, so only a whole one renews the note.
    const isSilent = uptimeMs() - started > SILENCE_MS;
    if (!isHurried || isSilent) notes.noteOutage(isSilent ? "silent" : "prompt");
  }
}

async function objectionOf(step: Step, own: FailMode, notes: OutageNotes): Promise<string | null> {
  const { objectionToFailingOpen } = await import("@/lib/agent/journal/fail-open");
  return objectionToFailingOpen(step, notes.failMode ?? own, notes).catch(messageOf);
}

/** Nothing fails open until its record is on disk, and no record stays of what then did not run. */
async function recordUngoverned(steps: Step[], access: EngineAccess): Promise<void> {
  const takeBacks: (() => void)[] = [];
  for (const step of steps) {
    if (!step.failedOpen) continue;
    const { keepRecord } = await import("@/lib/agent/journal/fail-open");
    const keeping = await keepRecord(access, step.envelope, step.failedOpen).catch(
      (error: unknown) => ({ isKept: false as const, why: messageOf(error) }),
    );
    if (!keeping.isKept) {
      const cause = `${step.answer?.cause} ${keeping.why} Nothing may run unrecorded.`;
      step.answer = { status: "unreachable", cause };
      for (const takeBack of takeBacks) takeBack();
      return;
    }
    takeBacks.push(keeping.takeBack);
  }
}

/** Sends the action, and again with another price or its details if the engine asks for them. */
export function decideInFull(
  action: PreparedAction,
  send: (envelope: Envelope) => Promise<Decision>,
  onAskedForMore: () => void = () => {},
): Promise<Decision> {
  const ask = async (offersDetails: boolean): Promise<Decision> =>
    send(withOffer(action.envelope, offersDetails));
  const priceAgain = async (error: unknown): Promise<Decision> => {
    if (!isAskedForMore(error) || !error.priceAs || !action.pricedAs) throw error;
    onAskedForMore();
    Object.assign(action, await action.pricedAs(error.priceAs));
    return ask(true);
  };
  const addDetails = async (error: unknown): Promise<Decision> => {
    if (!isAskedForMore(error) || !action.withDetails) throw error;
    onAskedForMore();
    action.envelope = await action.withDetails();
    return ask(false);
  };
  return ask(action.withDetails !== undefined)
    .catch(priceAgain)
    .catch(addDetails);
}

function isAskedForMore(error: unknown): error is PortalError {
  return error instanceof PortalError && error.status === DETAILS_WANTED;
}

/** An engine that does not know the offer ignores it, and holds the action without details. */
function withOffer(envelope: Envelope, offersDetails: boolean): Envelope {
  if (!offersDetails) return envelope;
  return { ...envelope, meta: { ...membersOf(envelope.meta), details_on_request: true } };
}

/**
 * The request itself is left to finish, since only its reply names the hold that it may have
 * opened.
 */
function decideUnlessAborted(
  engine: EngineClient,
  envelope: Envelope,
  patience: Patience,
  signal: AbortSignal | undefined,
): Promise<Decision> {
  signal?.throwIfAborted();
  const deciding = engine.decide(withHeartbeats(envelope), patience);
  return new Promise((resolve, reject) => {
    const abandon = (): void => {
      reject(signal?.reason);
      deciding
        .then(({ hold_id }) => (hold_id ? engine.withdraw(hold_id, GIVEN_UP) : null))
        .catch(() => {});
    };
    signal?.addEventListener("abort", abandon);
    void deciding
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", abandon));
  });
}

/** The first hold that is not approved ends the wait for all, and gets the only answer. */
async function awaitApprovals(
  engine: EngineClient,
  held: HeldStep[],
  { seconds, signal }: Governing,
): Promise<void> {
  const ended = new AbortController();
  const waitFor = async (step: HeldStep): Promise<Answer | null> => {
    const hold = await engine.wait(step.decision.hold_id, {
      seconds,
      signal: AbortSignal.any(signal ? [ended.signal, signal] : [ended.signal]),
    });
    signal?.throwIfAborted();
    if (!hold) return { status: "unanswered", cause: `The wait of ${seconds} s is over.` };
    step.hold = hold;
    return hold.status === "approved" ? null : refusalOf(hold);
  };
  await Promise.all(
    held.map(async (step) => {
      const refusal = await waitFor(step).catch((error: unknown) => faultOf(error, signal));
      if (!refusal || ended.signal.aborted) return;
      step.answer = refusal;
      ended.abort();
    }),
  );
}

async function checkFiles(step: Step): Promise<void> {
  const path = await step.changedFile?.();
  if (!path) return;
  step.hasChanged = true;
  step.answer = {
    status: "unanswered",
    cause: `${path} changed while the action waited, so the approval is void.`,
  };
}

async function spend(
  engine: EngineClient,
  step: HeldStep,
  signal: AbortSignal | undefined,
): Promise<void> {
  const spent = await engine.spend(step.envelope, step.decision.hold_id, {
    signal,
  });
  const { decision, rule, reason } = spent;
  if (decision !== "allow") {
    const cause = `Its approval could not be used, by the rule ${rule}: ${reason}`;
    step.answer = { status: "denied", cause };
    return;
  }
  const { decided_by: decidedBy = null, reason: note } = step.hold ?? {};
  // Another engine may let a program approve, or allow the action without spending anything.
  const isByPerson = rule === RULES.resubmission && decidedBy?.startsWith("human:");
  step.answer = {
    status: "approved",
    cause: approvalWords(spent, note),
    approvedBy: isByPerson ? personOf(decidedBy) : null,
  };
}

export function personOf(decidedBy: string | null): string {
  return decidedBy?.replace(/^human:/, "") ?? "A reviewer";
}
