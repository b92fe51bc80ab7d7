// report.json, version 2. It is version 1 without its wording, and with facts in place of each
// finding's sentence.
import type { GrantEnd } from "@/lib/core/grants/audit/grant-ledger";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { GivenGrant, GrantMoney } from "@/lib/core/protocol/grant";
import type { JudgedAction, Policy } from "@/lib/core/protocol/policy";
import type * as V1 from "../v1/report-format";
import type { Facts, FindingCode } from "./finding-kinds";

export type { EngineChange, HoldEnding, Source } from "../v1/report-format";

export interface State extends Omit<V1.State, "approval_rules" | "policy"> {
  approval_rules: ApprovalRule[];
  /** Null until the built-in engine has a policy in the log. */
  policy: Policy | null;
  live_grants: string[];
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

export interface Report extends Pick<V1.Report, "decisions" | "tasks" | "responses" | "sample"> {
  report_version: 2;
  state_at_start: State;
  state_at_end: State;
  scope: Omit<V1.Report["scope"], "agents"> & {
    agents: (V1.Report["scope"]["agents"][number] & AgentOrigin)[];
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
  findings: FindingGroup[];
}
