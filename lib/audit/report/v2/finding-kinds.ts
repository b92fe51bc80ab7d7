import type { Authority, ReportedResult } from "@/lib/core/protocol/result";
import type { Severity } from "../v1/report-format";

/** In the report's order. It lists every kind, so that "none found" is said too. */
export const severities = {
  ran_without_approval: "high",
  ran_another_action: "high",
  ran_ungoverned_against_policy: "high",
  hook_lost: "high",
  approval_after_denial_or_expiry: "high",
  approval_claimed_twice: "high",
  approval_for_another_action: "high",
  resolved_by_agent: "high",
  claim_contradicts_record: "high",
  restore_acknowledged: "high",
  observe_mode: "high",
  ran_ungoverned: "medium",
  fail_mode_loosened: "medium",
  contradicting_result: "medium",
  held_never_shown: "medium",
  resolved_only_at_gate: "medium",
  role_granted_before_approval: "medium",
  passkey_added_before_approval: "medium",
  approved_by_requester: "medium",
  approved_by_api_token: "medium",
  approved_not_shown_whole: "medium",
  approved_after_rule_loosened: "medium",
  hold_lifted_by_rule: "medium",
  short_retention: "medium",
  conflicting_repeat: "medium",
  gate_clock_off: "medium",
  log_ahead_of_clock: "medium",
  key_changed: "medium",
  approved_without_command: "low",
  approved_within_seconds: "low",
  late_delivery: "low",
} as const satisfies Record<FindingCode, Severity>;

/** What a gate said became of a hold. */
export interface Claim {
  gate_name: string;
  hold_id: string;
  resolution: string;
}

/** What speaks against a claim. */
export type Conflict =
  | { conflict: "portal_record" | "earlier_claim"; recorded: string }
  | { conflict: "deadline"; allowed_at: string; deadline: string }
  | { conflict: "decider"; claimed_by: string; decided_by: string }
  | { conflict: "before_hold" };

/** A held action, known by its hold's id or else by its decision's. */
export interface HeldAction {
  gate_name: string;
  known_by: "hold" | "decision";
  id: string;
}

export interface Approval {
  email: string;
  hold_id: string;
}

/** A daily finding has the facts of the day's first record, and how many there were. */
export interface Daily {
  records: number;
}

export interface Timing extends Daily {
  gate_name: string;
  dated: string;
  arrived: string;
}

export type Ending = Pick<ReportedResult, "status" | "exit_code">;

/** What a machine said of running an action, and how that action stood. */
export interface Ran extends HeldAction, Ending {
  authority: Authority;
}

/** `verdict` and `rule` are what the policy said when the record arrived. */
export interface Ungoverned extends Daily {
  gate_name: string;
  ran_at: string;
  fail_mode: string;
  verdict: string;
  rule: string;
}

/** For each code, the facts from which its sentence is made. */
export interface Facts {
  ran_without_approval: Ran;
  ran_another_action: Ran;
  ran_ungoverned_against_policy: Ungoverned;
  hook_lost: { gate_name: string; email: string; kind: string; machine: string; state: string };
  ran_ungoverned: Ungoverned;
  fail_mode_loosened: {
    by: string | null;
    gate_name: string;
    from: string | null;
    to: string | null;
    reason: string;
  };
  contradicting_result: Ran & { first: Ending };
  approval_after_denial_or_expiry: Claim & Conflict;
  approval_claimed_twice: Claim & { first_decision_id: string; decision_id: string };
  approval_for_another_action: Claim;
  resolved_by_agent: Claim & { agent: string };
  claim_contradicts_record: Claim & Conflict;
  restore_acknowledged: {
    by: string | null;
    /** The size of the history that was given up, if the portal knew it. */
    abandoned_entries: number | null;
    after_period: boolean;
    reason: string;
  };
  observe_mode: { by: string | null; gate_name: string; reason: string };
  held_never_shown: HeldAction & { arrived: "after_deadline" | "never" };
  resolved_only_at_gate: HeldAction & {
    resolution: string | null;
    decided_by: string | null;
    reached_inbox: boolean;
  };
  role_granted_before_approval: Approval & { seconds: number };
  passkey_added_before_approval: Approval & { seconds: number };
  approved_by_requester: Approval;
  approved_by_api_token: Approval & { api_token: string | null };
  approved_not_shown_whole: Approval & { parts: ("command" | "argument" | "files")[] };
  approved_after_rule_loosened: {
    hold_id: string;
    seconds: number;
    by: string | null;
    change: "added" | "changed" | "removed";
    rule: string;
  };
  hold_lifted_by_rule: Daily & { gate_name: string; rule: string; lifted: string };
  short_retention: { by: string | null; days: number };
  conflicting_repeat: { gate_name: string; decision_id: string; verdict: string; rule: string };
  gate_clock_off: Timing;
  log_ahead_of_clock: Daily & { entry: number; dated: string; clock: string; seconds: number };
  key_changed: { by: string | null; verifier_key: string; reason: string };
  approved_without_command: Approval & { had_envelope: boolean };
  approved_within_seconds: Approval & { seconds: number };
  late_delivery: Timing;
}

export type FindingCode = keyof Facts;
export type DailyCode = {
  [Code in FindingCode]: Facts[Code] extends Daily ? Code : never;
}[FindingCode];
