// report.json, version 1.
import type { ProvedLine, ReportScope } from "../version";
import type { Authentication, Entry } from "./entries";
import type { ApprovalRule, Policy, TaskStatus } from "./entry-parts";
import type fixedText from "./fixed-text.json";

export type Severity = "high" | "medium" | "low";
export type FindingCode = keyof typeof fixedText.findings;

export interface Logged extends ProvedLine {
  /** Null for a type that release 1 did not know. */
  entry: Entry | null;
}

export const outcomes = ["approved", "denied", "expired", "withdrawn", "resolved_at_gate"] as const;
export type HoldEnding = (typeof outcomes)[number];

export interface State {
  key: string | null;
  members: { id: string; email: string; role: string; teams: string[] }[];
  approval_rules: ApprovalRule[];
  passkeys: string[];
  single_sign_on: { issuer: string; required: boolean } | null;
  retention_days: number | null;
  /** Null until the built-in engine has a policy in the log. */
  policy_version: number | null;
  policy: Policy | null;
  /** With no gate, all are paused. With a session, only that one is. */
  pauses: { gate: string | null; session: string | null }[];
  observing: string[];
  task_phrases: { blocked: string[]; needs_review: string[] };
  gates: string[];
  agents: string[];
  open_holds: string[];
}

/** A gate or an agent credential that existed at some time in the period. */
export interface Source {
  id: string;
  name: string;
  since: string;
  until: string | null;
  entries: number;
  /** Spans of over 24 hours with no entry from it: how many, and the longest ten in order. */
  silences: { count: number; longest: { from: string; to: string }[] };
}

export interface EngineChange {
  time: string;
  entry: number;
  by: string | null;
  change: "published" | "paused" | "resumed" | "observe" | "enforce";
  version: number | null;
  gate: string | null;
  session: string | null;
}

export type VerdictCounts = Record<"allow" | "deny" | "require_approval", number>;

export interface Breakdown {
  top: { value: string | null; count: number }[];
  other: number;
}

export interface Finding {
  /**
   * The code and the first entry, so it is the same in other reports, unless their period cuts a
   * daily finding elsewhere.
   */
  id: string;
  code: FindingCode;
  severity: Severity;
  time: string;
  entries: number[];
  detail: string;
}

export interface FindingGroup {
  code: FindingCode;
  severity: Severity;
  title: string;
  what_to_do: string;
  count: number;
  /** The first few. findings.csv has all. */
  first: Finding[];
}

export interface Durations {
  count: number;
  median_seconds: number | null;
  p90_seconds: number | null;
}

export interface SampledHold {
  hold: string;
  digest: string;
  outcome: HoldEnding | "open";
  /** The exact lines of its entries, and of the gate's evidence about it. */
  story: string[];
  story_entries: number;
}

export interface Report {
  report_version: 1;
  scope: ReportScope & {
    organisation: string | null;
    organisation_name: string | null;
    /** Null if that was after the period. */
    log_began: string | null;
    /**
     * The period runs up to the request for this export, so another request would give it another
     * root and sample.
     */
    ends_at_request: boolean;
    entries: {
      count: number;
      first_index: number | null;
      last_index: number | null;
      by_type: Breakdown;
    };
    gates: Source[];
    agents: (Source & { gate: string })[];
    role_changes: {
      time: string;
      entry: number;
      email: string;
      from: string | null;
      to: string | null;
      by: string | null;
    }[];
    team_changes: {
      time: string;
      entry: number;
      email: string;
      from: string[];
      to: string[];
      by: string | null;
    }[];
    rule_changes: {
      time: string;
      entry: number;
      name: string;
      change: "added" | "changed" | "removed";
      by: string | null;
    }[];
    engine_changes: EngineChange[];
    envelopes_erased: number;
    keys: { verifier_key: string; since: string }[];
  };
  state_at_start: State;
  state_at_end: State;
  decisions: {
    total: number;
    by_verdict: VerdictCounts;
    /** The portal vouches for the engine's verdicts. The others are the gates' word. */
    by_source: { made_by_engine: VerdictCounts; reported_by_gate: VerdictCounts };
    /** Of those that the engine allowed: what it would have done outside observe mode. */
    observed: { deny: number; require_approval: number };
    by_rule: Breakdown;
    by_agent: Breakdown;
    by_system: Breakdown;
    by_environment: Breakdown;
    over_time: { step_hours: number; counts: number[] };
  };
  holds: Record<HoldEnding, number> & {
    source: "recorded by the portal";
    open_at_start: number;
    opened: number;
    open_at_end: number;
    /** For these, nothing can show whether the approver had asked for the action. */
    approved_with_unknown_requester: number;
    time_to_decide: Durations & { histogram: { under_seconds: number | null; count: number }[] };
    /**
     * Every approval and denial by a person, so a quorum counts once for each vote. So do
     * `reviewers`.
     */
    by_authentication: Record<Authentication, number>;
    reviewers: (Durations & {
      email: string;
      approved: number;
      denied: number;
      approval_percent: number;
    })[];
  };
  /** A task that needs review also counts among the holds. */
  tasks: {
    total: number;
    by_status: Record<TaskStatus, number>;
    by_rule: Breakdown;
    sent_to_a_model: number;
    planned: number;
  };
  findings: FindingGroup[];
  responses: {
    count: number;
    first: { finding: string; response: string; by: string; time: string; entry: number }[];
  };
  sample: { population: number; holds: SampledHold[] };
  controls: typeof fixedText.controls;
  not_proved: string[];
}
