import { withLocalTimes } from "@/lib/core/system/local-times";
import type { Decision, Grant } from "./wire";

/**
 * `allowed`, `approved` and `failed_open` may run. Of the rest, `denied` is by a rule or a person,
 * `unanswered` is a hold that expired or was given up, `unreachable` had no decision in time,
 * `failed` is any other fault, such as a bad credential, and `skipped` shared a batch with a
 * refused action. Only with a key, `pending` waits for a person, and `ready` has an approval that
 * `resume` can use.
 */
export type OutcomeStatus =
  | "allowed"
  | "approved"
  | "failed_open"
  | "denied"
  | "unanswered"
  | "unreachable"
  | "failed"
  | "skipped"
  | "pending"
  | "ready";

export interface Outcome {
  mayRun: boolean;
  status: OutcomeStatus;
  /**
   * `LOW` for a read or a call that failed open, `MEDIUM` for anything else allowed, `HIGH` once
   * held or denied, and `UNKNOWN` with no decision.
   */
  risk: "LOW" | "MEDIUM" | "HIGH" | "UNKNOWN";
  /** Written for the agent to read. */
  message: string;
  /** As the portal's Decisions page lists it. Null when there was no decision. */
  decisionId: string | null;
  rule: string | null;
  holdId: string | null;
  holdUrl: string | null;
  /** The person whose approval was spent on this very action. Null for any other outcome. */
  approvedBy: string | null;
  /** Set if it may run under a grant. It is then `allowed`, and no person saw this very action. */
  grant?: Grant;
  /** Set if it may run and could destroy unsaved work: the part of `message` about the copy. */
  copyNotice?: string;
}

/** What a wrapped tool throws in place of running. */
export class ActionRefused extends Error {
  override readonly name = "ActionRefused";

  constructor(readonly outcome: Outcome) {
    super(outcome.message);
  }
}

const LEADS: Record<OutcomeStatus, string> = {
  allowed: "Holdpoint allowed this action.",
  approved: "Holdpoint allowed this action.",
  failed_open: "Holdpoint is unreachable, and is set to let this action run and report it later.",
  denied: "Holdpoint denied this action.",
  unanswered: "Holdpoint held this action, and got no approval that it could use.",
  unreachable: "Holdpoint is unreachable, so this action was refused.",
  failed: "Holdpoint could not decide on this action, so it was refused.",
  skipped: "Holdpoint refused another action of this batch, so this one does not run.",
  pending: "Holdpoint is holding this action until a person decides.",
  ready: "Holdpoint has an approval for this action, which is used when the action is resumed.",
};
const ADVICE = "It did not run. Do not seek another way to do it: tell the user.";

export function letsRun(status: OutcomeStatus): boolean {
  return status === "allowed" || status === "approved" || status === "failed_open";
}

export function outcomeOf(
  status: OutcomeStatus,
  cause: string,
  decision: Decision | null = null,
  isRead: boolean = false,
): Outcome {
  const mayRun = letsRun(status);
  const { decision_id = null, rule = null, hold_id = null, hold_url = null } = decision ?? {};
  const grant = status === "allowed" ? decision?.grant : undefined;
  // A screen may cut the message short, so what a person needs comes before the agent's advice.
  const parts = [
    LEADS[status === "unanswered" && !decision ? "failed" : status],
    cause === "" || /[.!?”]$/.test(cause) ? cause : `${cause}.`,
    grant && `It runs under a grant from ${grant.given_by.join(" and ")}, ${boundsOf(grant)}`,
    hold_url && `(${hold_url})`,
    !mayRun && decision?.headline && `The action was: ${decision.headline}.`,
    !mayRun && ADVICE,
    decision_id && `Decision ${decision_id}`,
  ];
  return {
    mayRun,
    status,
    risk: riskOf(decision, mayRun, isRead),
    message: parts.filter(Boolean).join(" "),
    decisionId: decision_id,
    rule,
    holdId: hold_id,
    holdUrl: hold_url,
    approvedBy: null,
    ...(grant && { grant }),
  };
}

/** For the reply that spent an approval. `note` is the reviewer's reason. */
export function approvalWords(
  { reason, grant_given: given }: Decision,
  note?: string | null,
): string {
  const parts = [
    reason,
    note && `The reason: “${note}”`,
    given && `The approval came with a grant that allows the same, ${boundsOf(given)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

function boundsOf({ expires_ts, uses_left }: Grant): string {
  return `until ${withLocalTimes(expires_ts)} (uses left: ${uses_left}).`;
}

function riskOf(decision: Decision | null, mayRun: boolean, isRead: boolean): Outcome["risk"] {
  if (!decision) return mayRun ? "LOW" : "UNKNOWN";
  if (decision.decision !== "allow") return "HIGH";
  return isRead ? "LOW" : "MEDIUM";
}
