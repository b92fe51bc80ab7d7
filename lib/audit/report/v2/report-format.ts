// report.json, version 2. It is version 1 without its wording, and with facts in place of each
// finding's sentence.
import type { GrantEnd } from "@/lib/core/grants/audit/grant-ledger";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import type { GivenGrant, GrantMoney } from "@/lib/core/protocol/grant";
import type { JudgedAction, Policy } from "@/lib/core/protocol/policy";
import type { Authority } from "@/lib/core/protocol/result";
import type { ResultStatus } from "@/lib/core/protocol/result-statuses";
import type * as V1 from "../v1/report-format";
import type { Facts, FindingCode } from "./finding-kinds";

export type { EngineChange, HoldEnding, Source } from "../v1/report-format";

export interface State extends Omit<V1.State, "approval_rules" | "policy"> {
  approval_rules: ApprovalRule[];
  /** Null until the built-in engine has a policy in the log. */
  policy: Policy | null;
  live_grants: string[];
  /** A gate that is not listed leaves the choice to each machine. */
  fail_modes: { gate: string; fail_mode: FailMode }[];
  lost_hooks: { agent: string; kind: string }[];
  /** `agent` is the credential that reported an agent of this kind on its machine. */
  without_hook: { agent: string; kind: string }[];
}

/** The state that version 2 added, as it was throughout any period of version 1. */
export const ADDED_STATE = {
  live_grants: [],
  fail_modes: [],
  lost_hooks: [],
  without_hook: [],
} satisfies Partial<State>;

/** Null leaves the choice to each machine. */
export interface FailModeChange {
  time: string;
  entry: number;
  by: string | null;
  gate: string;
  from: FailMode | null;
  to: FailMode | null;
}

/** A span between two reports of a machine. The hook may have gone well before the first. */
export interface HookGap {
  kind: string;
  machine: string;
  state: string;
  entry: number;
  from: string;
  /** When it was reported over, or the credential was revoked. Null if neither had happened. */
  to: string | null;
}

export interface AgentCoverage {
  /** What it asked the built-in engine in the period. */
  calls: { count: number; first: string | null; last: string | null };
  /** Its machine's last report that was logged, which may be from before the period. */
  surveyed: { time: string; machine: string; client_version: string } | null;
  hook_lost: HookGap[];
  /** The agents on its machine that it reported to have no hook that runs, for whatever reason. */
  without_hook: HookGap[];
}

export type Credential = V1.Report["scope"]["agents"][number] & AgentOrigin;
export type ScopedAgent = Credential & AgentCoverage;

export type StatusCounts = Record<ResultStatus, number>;
export type ResultCounts = StatusCounts & { no_result: number };

/** An action's first result. `status` and `exit_code` are its machine's word. */
export interface ActionResult {
  entry: number;
  time: string;
  status: ResultStatus;
  exit_code: number | null;
  authority: Authority;
  /** By this report or a later one. */
  differs: boolean;
  /** How many later reports contradict it. */
  later: number;
}

export interface Finding<Code extends FindingCode = FindingCode> extends Omit<
  V1.Finding,
  "code" | "detail"
> {
  code: Code;
  facts: Facts[Code];
}

export interface FindingGroup {
  code: FindingCode;
  severity: V1.Severity;
  count: number;
  /** The first few. findings.csv has all. */
  first: Finding[];
}

/** Each is left out if its entry has none. `claimed` is the word of the agent's own machine. */
export type AgentOrigin = {
  claimed?: { kind: string; machine: string };
  by_code?: true;
};

export interface ListedGrant extends Pick<
  GivenGrant,
  "grant" | "hold" | "gate" | "agent" | "session" | "reach" | "scope_hash" | "rules" | "expires_at"
> {
  entry: number;
  time: string;
  /** `signed` is whether their passkey signed its terms. */
  givers: { email: string; signed: boolean }[];
  opened_entry: number;
  gate_name: string;
  action: Pick<JudgedAction, "verb" | "environment" | "system" | "count">;
  /** `recomputed` counts among `in_period`. */
  uses: { allowed: number; before: number; in_period: number; recomputed: number };
  /** `moved` includes the uses before the period. */
  money: (GrantMoney & { moved: number }) | null;
  /** Null if it is live at the end. */
  end: GrantEnd | null;
}

export interface Report extends Pick<V1.Report, "decisions" | "tasks" | "responses"> {
  report_version: 2;
  state_at_start: State;
  state_at_end: State;
  scope: Omit<V1.Report["scope"], "agents"> & {
    agents: ScopedAgent[];
    fail_mode_changes: FailModeChange[];
  };
  holds: Omit<V1.Report["holds"], "source"> & { by_authentication: { chat: number } };
  after_denials: {
    /** Denied actions that were sent again. They count among the engine's denials, not the holds. */
    refused_again: number;
    /** Holds that were opened as another route to a denied target. */
    other_routes: number;
    lifted: number;
  };
  grants: {
    /** Those that were live at some time in the period, of which `given` were given in it. */
    count: number;
    given: number;
    /**
     * Actions that no person saw. They count among the engine's allowed decisions, and never among
     * the holds. A scope is `recomputed` if the bundle has the envelopes of the use and of its
     * grant's hold. Otherwise its hash can only be compared `as_logged`.
     */
    uses: { total: number; recomputed: number; as_logged: number };
    /** The first few. grants.csv has all. */
    first: ListedGrant[];
  };
  /** Each action counts once, by the first result that had come by the end of the period. */
  results: {
    /** The actions that people approved in the period. A task is none. */
    approved: ResultCounts;
    /** Of those with no result: the built-in engine had not released them. */
    approved_unspent: number;
    granted: ResultCounts;
    /** Results that came in the period, for actions that were approved or granted before it. */
    allowed_earlier: StatusCounts;
    /** The period's entries. One may be of several of these kinds. */
    reports: { total: number; without_approval: number; differing: number; contradicting: number };
  };
  /** Records that arrived in the period. None counts as a decision. */
  ungoverned: {
    total: number;
    /** What the policy said of them on arrival. */
    would: V1.VerdictCounts;
    /** Those that their machines date before the period. */
    ran_earlier: number;
  };
  findings: FindingGroup[];
  sample: { population: number; holds: (V1.SampledHold & { result: ActionResult | null })[] };
}
