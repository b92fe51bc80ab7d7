// The hold table as a function of the log. Writing and checking both use it, so they cannot drift
// apart.
import canonicalize from "canonicalize";
import { decidingTeams, excludedMember, type Terms } from "@/lib/core/approval-rules/quorum";
import { END_OF_TIME, knownTime, type Micros, SECOND } from "@/lib/core/base/time";
import type { AppliedRule } from "@/lib/core/protocol/approval-rule";
import { passesBudget } from "@/lib/core/protocol/base-pack";
import type { Entry, EntryData, EntryType } from "@/lib/core/protocol/entries";
import { knownEnvironment } from "@/lib/core/protocol/normalise";
import type { Appended } from "@/lib/portal/log/commit";
import { positionOf, type StoredEntry } from "@/lib/portal/log/read-entries";
import type { Hold, HoldStatus } from "@/prisma/generated/client";

export type LaterHoldType = Exclude<Extract<EntryType, `hold.${string}`>, "hold.opened">;

const changes: {
  [Type in LaterHoldType]: (data: EntryData<Type>, at: Appended, hold: Hold) => Partial<Hold>;
} = {
  "hold.voted": ({ person }, _at, { voters }) => ({ voters: [...voters, person.id] }),
  "hold.decided": ({ decision, person, reason }, at) => ({
    ...closed(decision === "approve" ? "approved" : "denied", at),
    decidedBy: person.email,
    closedReason: reason,
  }),
  "hold.commented": () => ({}),
  "hold.marked": () => ({}),
  "hold.reminded": (_data, { clock }, hold) => ({
    remindAt: nextReminder(termsOf(hold).rules, hold.openedAt, clock),
  }),
  "hold.expired": (_data, at) => closed("expired", at),
  "hold.withdrawn": (data, at) => ({
    ...closed("withdrawn", at),
    closedReason: withdrawalReason(data),
  }),
  "hold.resolved_at_gate": (_data, at) => closed("resolved_at_gate", at),
  "hold.voided": (_data, { time }) => ({ voidAt: time }),
  "hold.spent": (_data, { time }) => ({ spentAt: time }),
  "hold.acknowledged": ({ reported }) => ({
    ackOutcome: reported.outcome,
    ackReason: reported.reason,
  }),
  "hold.secrets_revealed": () => ({}),
  "hold.denial_remembered": () => ({}),
  "hold.denial_lifted": () => ({}),
};

export function openedHold(orgId: string, data: EntryData<"hold.opened">, at: Appended): Hold {
  const { verb, environment, system, count, agent_id, rule } = data.reported;
  const pinned =
    data.matched_on.environment === knownEnvironment(environment)
      ? null
      : data.matched_on.environment;
  const terms = { rules: data.approval_rules, requester: data.requester?.id ?? null };
  return {
    id: data.hold,
    orgId,
    gateId: data.gate,
    holdId: data.hold_id,
    decisionId: data.decision_id,
    envelopeHash: data.envelope_hash,
    digest: at.hash,
    verb: data.reading?.understated.includes("verb") ? (data.matched_on.verb ?? verb) : verb,
    environment: pinned ?? environment,
    claimedEnvironment: pinned && environment,
    system,
    count: count === null ? null : BigInt(count),
    agentId: agent_id,
    rule,
    openedIndex: at.index,
    openedAt: at.clock,
    expiresAt: data.expires_at === null ? END_OF_TIME : knownTime(data.expires_at),
    status: "pending",
    closedIndex: null,
    closedAt: null,
    decidedBy: null,
    closedReason: null,
    spentAt: null,
    voidAt: null,
    ackOutcome: null,
    ackReason: null,
    requesterId: terms.requester,
    rules: canonicalize(terms.rules) as string,
    teams: decidingTeams(terms.rules),
    excludedId: excludedMember(terms),
    voters: [],
    session: data.session,
    policy: data.engine?.policy ?? null,
    credentialId: (data.engine ?? data.task)?.agent ?? null,
    taskId: data.task?.id ?? null,
    renewsBudget: data.engine !== null && passesBudget(data.matched_on.rules),
    remindAt: nextReminder(terms.rules, at.clock, at.clock),
    keyHash: data.key?.key_hash ?? null,
    callHash: data.key?.call_hash ?? null,
  };
}

export function termsOf({ rules, requesterId }: Hold): Terms {
  return { rules: JSON.parse(rules) as AppliedRule[], requester: requesterId };
}

export function remindersOf(
  rules: AppliedRule[],
  openedAt: Micros,
): (AppliedRule["reminders"][number] & { dueAt: Micros })[] {
  return rules
    .flatMap(({ reminders }) => reminders)
    .sort((a, b) => a.after_seconds - b.after_seconds)
    .map((reminder) => ({
      ...reminder,
      dueAt: openedAt + BigInt(reminder.after_seconds) * SECOND,
    }));
}

function nextReminder(rules: AppliedRule[], openedAt: Micros, after: Micros): Micros | null {
  return remindersOf(rules, openedAt).find(({ dueAt }) => dueAt > after)?.dueAt ?? null;
}

export function holdChange<Type extends LaterHoldType>(
  type: Type,
  data: EntryData<Type>,
  at: Appended,
  hold: Hold,
): Partial<Hold> {
  return changes[type](data, at, hold);
}

/** A step that the portal takes only if its tables were changed behind its back. */
interface UnsoundStep {
  index: number;
  problem: string;
}

/**
 * The row that a hold's entries add up to, or the first that cannot follow the others. Null if they
 * do not begin with its opening.
 */
export function projectHold(
  orgId: string,
  [first, ...later]: StoredEntry[],
): Hold | UnsoundStep | null {
  if (first?.entry?.type !== "hold.opened") return null;
  const hold = openedHold(orgId, first.entry.data, positionOf(first.entry, first.line));
  for (const { index, entry, line } of later) {
    // A grant or a result names the hold that it came from, and changes nothing about it.
    if (entry?.type === "grant.given" || entry?.type === "action.reported") continue;
    if (!entry || !isLaterStep(entry)) {
      return {
        index,
        problem: `Entry ${index} is no step in the life of the hold that entry ${first.index} opened.`,
      };
    }
    const at = positionOf(entry, line);
    const objection = objectionTo(entry, at, hold);
    if (objection) return { index, problem: `Entry ${index} ${objection}.` };
    Object.assign(hold, holdChange(entry.type, entry.data, at, hold));
  }
  return hold;
}

export function isLaterStep(entry: Entry): entry is Entry<LaterHoldType> {
  return entry.type in changes;
}

export function isUnspentApproval(hold: Hold): boolean {
  return hold.status === "approved" && hold.spentAt === null && hold.voidAt === null;
}

function objectionTo(
  { type, data }: Entry<LaterHoldType>,
  { clock }: Appended,
  hold: Hold,
): string | null {
  if (data.hold !== hold.id || data.gate !== hold.gateId || data.hold_id !== hold.holdId) {
    return "names its hold otherwise than the opening does";
  }
  if (
    type === "hold.acknowledged" ||
    type === "hold.secrets_revealed" ||
    type === "hold.marked" ||
    type === "hold.commented"
  ) {
    return null;
  }
  if (type === "hold.denial_remembered" || type === "hold.denial_lifted") {
    return hold.status === "denied" ? null : "is about a denial that the hold did not have";
  }
  if (hold.taskId !== null && (type === "hold.spent" || type === "hold.resolved_at_gate")) {
    return "takes a task's hold for an action's";
  }
  if (type === "hold.spent" || type === "hold.voided") {
    return isUnspentApproval(hold)
      ? null
      : "uses up or voids an approval that the hold did not have";
  }
  if (hold.status !== "pending") {
    const verb = type === "hold.voted" || type === "hold.reminded" ? "goes on with" : "ends";
    return `${verb} a hold that entry ${hold.closedIndex} had already ended`;
  }
  if (type !== "hold.decided" && type !== "hold.voted") return null;
  if (type === "hold.voted" && hold.voters.includes(data.person.id)) {
    return "is a second approval by the same person";
  }
  if (data.digest !== hold.digest || data.envelope_hash !== hold.envelopeHash) {
    return "decides another action than the one that was held";
  }
  return clock < hold.expiresAt ? null : "decides a hold after its deadline";
}

export function withdrawalReason({ cause, reason }: EntryData<"hold.withdrawn">): string {
  const words = {
    gate: "The gate withdrew the hold.",
    gate_revoked: "The gate was revoked.",
    restore: "The database was restored from a backup.",
    erasure: "Its command was erased.",
    pause: "Agents were paused.",
    clock: "The portal's clock was set back, so the deadline could not be trusted.",
    waiter_gone: "The program that was waiting for the answer went silent for a minute.",
    superseded: "Agents were paused, and the same request was then judged again.",
  };
  return reason || words[cause];
}

function closed(status: HoldStatus, { index, time }: Appended): Partial<Hold> {
  return { status, closedIndex: index, closedAt: time };
}
