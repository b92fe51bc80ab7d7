import { counted, number } from "@/lib/core/base/numbers";
import type { HoldStatus } from "@/lib/core/protocol/inbox-api";
import { shortenMiddle } from "@/lib/core/wording/segments";

/** What a message may say of a hold. All of its words are masked, marked and bounded. */
export interface HoldNote {
  id: string;
  hold_id: string;
  gate: string;
  url: string;
  expires_at: string | null;
  outcome: { status: HoldStatus; decided_by: string | null } | null;
  /** For the member whose agent asked: the decider's reason, as a sentence. */
  why?: string;
  /** Only the first few of a burst have it. */
  action: {
    sentence: string;
    asker: string | null;
    environment: string | null;
    gate_name: string;
    agent_id: string | null;
    irreversible: boolean;
    is_another_route: boolean;
    stakes: string | null;
    needs: string | null;
    command: string | null;
  } | null;
}

export type HoldsMessage = { kind: "opened" | "reminded" | "closed"; holds: HoldNote[] };

/** News that asks for no decision. Its words may be anyone's, so a channel shows them as text. */
export interface Alert {
  /** A webhook's `type` and `data`. The data gains `log_index` and `url`. */
  event: string;
  data: object;
  title: string;
  text: string;
  /** In the portal's own words, to one of its pages. */
  link: { text: string; path: string };
  /** The ids of the members who hear of it, beside the admins. */
  members: string[];
  /** The ids of the rooms and programs that hear of it, if it follows a hold. */
  channels?: string[];
  /** The id of the agent or gate that caused it. People get many from one source as one. */
  source: string;
  isOnlyForPrograms?: boolean;
}

type Content =
  | HoldsMessage
  | (Omit<Alert, "source"> & { kind: "alert" })
  | { kind: "checkpoint"; checkpoint: string }
  | { kind: "test" };

/** `id` and `time` are the same at every attempt. */
export type Message = Content & { id: string; time: string };

export const TEST_WORDS = {
  title: "A test from Holdpoint",
  text: "Notifications reach you here. Nothing is waiting on this one.",
};
export const CHECKPOINT_WORDS = {
  title: "Holdpoint's daily checkpoint",
  text:
    "Keep it outside the portal. " +
    "With it, holdpoint verify --after shows whether the log has been rewritten since.",
};

const OUTCOME_WORDS: Partial<Record<HoldStatus, string>> = {
  approved: "Approved",
  denied: "Denied",
  expired: "Expired",
};

/** What a message about one hold asks of its reader, or tells them. */
export function callWords({ kind, holds }: HoldsMessage): string {
  if (kind === "closed") return OUTCOME_WORDS[holds[0]?.outcome?.status ?? "pending"] ?? "Ended";
  return kind === "reminded" ? "Still waiting" : "Approval needed";
}

export function headline(message: HoldsMessage): string {
  const { kind, holds } = message;
  const sentence = holds.length === 1 ? holds[0]?.action?.sentence : undefined;
  if (sentence) return shortenMiddle(`${callWords(message)}: ${sentence}`, 140);
  if (kind === "closed") return `Your agents' holds: ${tallyWords(holds)}`;
  const state = kind === "reminded" ? "are still waiting" : "need a decision";
  return `${counted(holds.length, "hold")} ${state}`;
}

function tallyWords(holds: HoldNote[]): string {
  return Object.keys(OUTCOME_WORDS)
    .map((status) => ({ status, all: holds.filter((hold) => hold.outcome?.status === status) }))
    .filter(({ all }) => all.length > 0)
    .map(({ status, all }) => `${number(all.length)} ${status}`)
    .join(", ");
}

export function described({
  holds,
}: HoldsMessage): (HoldNote & { action: NonNullable<HoldNote["action"]> })[] {
  return holds.flatMap(({ action, ...hold }) => (action ? [{ ...hold, action }] : []));
}

/** Null if every hold is described. */
export function restWords(message: HoldsMessage): string | null {
  const rest = message.holds.length - described(message).length;
  return rest > 0 ? `And ${number(rest)} more` : null;
}

export function originWords({
  asker,
  environment,
  gate_name,
  irreversible,
  is_another_route,
}: NonNullable<HoldNote["action"]>): string {
  const route = is_another_route ? "Another route to what a person denied. " : "";
  const warning = route + (irreversible ? "Cannot be undone. " : "");
  if (asker === null) return `${warning}Asked through ${gate_name}.`;
  const gate = asker.includes(` on ${gate_name}`) ? "" : `, through ${gate_name}`;
  return `${warning}Asked by: ${asker}${gate}. Environment: ${environment}.`;
}

/** A sentence or two on where a hold stands: by when to decide it, or else how it ended. */
export function standingWords(hold: HoldNote): string {
  const { outcome, why = "" } = hold;
  if (!outcome) return `${deadlineWords(hold)}.`;
  if (outcome.status === "expired") return "Nobody decided it in time, so it was not approved.";
  return `${OUTCOME_WORDS[outcome.status] ?? "Ended"} by ${outcome.decided_by}. ${why}`.trim();
}

export function deadlineWords({ expires_at }: HoldNote): string {
  return expires_at === null ? "No deadline" : `Decide by ${utcMinute(expires_at)}`;
}

/**
 * The reader's zone is not known. It rounds down, so that it never promises more time than there
 * is.
 */
export function utcMinute(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
}
