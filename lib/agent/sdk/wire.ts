// The protocol's shapes, as plain types, so that the SDK's declarations need no library.
// wire-fits.ts holds them to the schemas.
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import type { Verb } from "@/lib/core/protocol/normalise";

export type Verdict = "allow" | "deny" | "require_approval";

/** An Action Envelope. It may hold other keys too, and all are kept. */
export interface Envelope {
  agent: { id?: string | null; session_id: string; on_behalf_of?: string | null };
  action: { verb: string; namespace?: string | null; ability?: string };
  target: { environment: string; kind?: string; ref?: string | null };
  magnitude?: { count?: number | null } | null;
  axes?: { reversibility?: string; blast_radius?: string; externality?: string };
  params?: Record<string, unknown>;
  context?: Record<string, unknown>;
  [key: string]: unknown;
}

export interface Grant {
  id: string;
  /** Email addresses. */
  given_by: string[];
  expires_ts: string;
  uses_left: number;
}

export interface Decision {
  decision: Verdict;
  rule: string;
  reason: string;
  /** What a held or denied action would do, in the inbox's words. */
  headline?: string;
  decision_id: string;
  hold_id?: string;
  hold_url?: string;
  expires_ts?: string;
  parent_decision_id?: string;
  /** The grant that allowed this call, which no person saw. */
  grant?: Grant;
  /** The live grant that came with the approval which this call spent. */
  grant_given?: Grant;
  /** What to remember for an outage. Only the built-in engine says. */
  outage?: { fail_mode: FailMode | null; paused: "gate" | "session" | null; owner: string };
  /** These four come only with a key. */
  hold_status?: Hold["status"];
  decided_by?: string;
  decided_reason?: string;
  shortened?: { asked_seconds: number; seconds: number; message: string };
}

export interface Hold {
  id: string;
  status: "pending" | "approved" | "rejected" | "expired" | "consumed";
  /** `human:` and an email address. */
  decided_by: string | null;
  reason: string | null;
  /** As it was held. */
  envelope?: unknown;
}

/** `unknown` is for an action whose end nobody saw. */
export type ResultStatus = "succeeded" | "failed" | "interrupted" | "unknown";

/** What became of an action. It needs one of the two ids. */
export interface ResultReport {
  hold_id?: string | null;
  decision_id?: string | null;
  status: ResultStatus;
  exit_code?: number | null;
  /** A whole number. */
  duration_ms?: number | null;
  output_sha256?: string | null;
  /** These three tell of an action that may not be the one that was asked. */
  differs?: boolean | null;
  envelope_hash?: string | null;
  envelope?: Envelope | null;
}

export interface GateFacts {
  gate: { id: string; name: string; environment: string | null; workstation: boolean };
  portal_time: string;
}

export interface Decider {
  type: "human" | "agent";
  id: string;
}

interface GateRecord {
  decision_id: string;
  rule: string;
  envelope_hash: string;
  agent_id?: string | null;
  envelope?: Envelope | null;
}

export interface HoldRecord extends GateRecord {
  hold_id: string;
  verb: string;
  target_environment: string;
  created_ts: string;
  target_system?: string | null;
  magnitude_count?: number | null;
  reason?: string | null;
  expires_ts?: string | null;
}

export interface EvidenceRecord extends GateRecord {
  verdict: Verdict;
  occurred_ts: string;
  action: { verb: Verb; target_environment: string; target_system?: string | null };
  magnitude?: { count?: number | null } | null;
  traceparent?: string | null;
  hold?: {
    hold_id: string;
    parent_decision_id?: string | null;
    resolution?: "approved" | "rejected" | "expired" | null;
    decided_by?: Decider | null;
  } | null;
}

export interface ScreenedTask {
  id: string;
  url: string;
  status: "PLAN_READY" | "NEEDS_REVIEW" | "BLOCKED";
  /** What set the status. */
  matched: { rule: string; words: string | null; reason: string }[];
  /** Always a simulation. Its text is a model's, and is only text. */
  plan: {
    simulation: true;
    notice: string;
    task_type: string;
    simulated_events: { thought: string; action: string; observation: string }[];
    fallback: boolean;
    final_tool: string;
    review_reason: string;
    safety_notes: string[];
    corrections: string[];
  } | null;
  no_plan: { code: string; detail: string } | null;
  scorecard: {
    observation: string;
    label: "evidence" | "review-only" | "unsupported";
    evidence: { log_index: number; url: string }[];
  }[];
  hold_id?: string;
  hold_url?: string;
  review: {
    status: string;
    decided_by: string | null;
    reason: string | null;
    approvers: string[];
    void_at: string | null;
    void_reason: string | null;
  } | null;
  /** The status is PLAN_READY, or the task's approval stands. It says nothing of any action. */
  may_proceed: boolean;
}

export type FeedRow = {
  hold_id: string;
  decision: "approve" | "deny" | "expired";
  decided_by: { type: "human"; id: string } | null;
  reason: string;
  resolved_ts: string;
  envelope_hash: string;
  log_index: number;
};
