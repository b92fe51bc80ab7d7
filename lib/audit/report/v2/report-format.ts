// report.json, version 2. It is version 1 without its wording, and with facts in place of each
// finding's sentence.
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { Policy } from "@/lib/core/protocol/policy";
import type * as V1 from "../v1/report-format";
import type { Facts, FindingCode } from "./finding-kinds";

export type { EngineChange, HoldEnding, Source } from "../v1/report-format";

export interface State extends Omit<V1.State, "approval_rules" | "policy"> {
  approval_rules: ApprovalRule[];
  /** Null until the built-in engine has a policy in the log. */
  policy: Policy | null;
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

export interface Report extends Pick<V1.Report, "decisions" | "tasks" | "responses" | "sample"> {
  report_version: 2;
  state_at_start: State;
  state_at_end: State;
  scope: Omit<V1.Report["scope"], "agents"> & {
    agents: (V1.Report["scope"]["agents"][number] & AgentOrigin)[];
  };
  holds: Omit<V1.Report["holds"], "source">;
  findings: FindingGroup[];
}
