import type * as V1 from "@/lib/audit/report/v1/report-format";
import type * as V2 from "@/lib/audit/report/v2/report-format";
import type { AnyReport } from "@/lib/audit/report/versions";
import type { StatedCheck } from "@/lib/core/protocol/bundle";
import { type Control, controls } from "./controls";
import { findingWording, wordFinding } from "./finding-words";
import { notProved, statedCheckLimit } from "./not-proved";

interface WordedGroup extends Omit<V2.FindingGroup, "first"> {
  title: string;
  what_to_do: string;
  first: (Omit<V2.Finding, "facts"> & { detail: string })[];
}

type Reshaped =
  | "report_version"
  | `state_at_${"start" | "end"}`
  | "holds"
  | "grants"
  | "after_denials"
  | "results"
  | "ungoverned"
  | "scope"
  | "sample"
  | "findings";

type Added = keyof typeof V2.ADDED_STATE;
type State = Omit<V2.State, Added> & Partial<Pick<V2.State, Added>>;

/** A report of any version, with its wording. The page, the PDF and the API all show this. */
export interface WordedReport extends Omit<V2.Report, Reshaped> {
  report_version: AnyReport["report_version"];
  state_at_start: State;
  state_at_end: State;
  holds: V1.Report["holds"];
  scope: Omit<V2.Report["scope"], "agents" | "fail_mode_changes"> & {
    agents: (V2.Credential & Partial<V2.AgentCoverage>)[];
    fail_mode_changes?: V2.FailModeChange[];
  };
  sample: { population: number; holds: (V1.SampledHold & { result?: V2.ActionResult | null })[] };
  /** Version 1 is from before these. */
  results?: V2.Report["results"];
  ungoverned?: V2.Report["ungoverned"];
  grants?: V2.Report["grants"];
  after_denials?: V2.Report["after_denials"];
  findings: WordedGroup[];
  controls: Control[];
  not_proved: string[];
}

/** `allFindings` takes the place of the first few that report.json lists. */
export function wordReport(
  report: AnyReport,
  allFindings?: V2.Finding[],
  logCheck?: StatedCheck,
): WordedReport {
  // Version 1 has its wording in it.
  if (report.report_version === 1) return report;
  const wordGroup = (group: V2.FindingGroup): WordedGroup => {
    const { title, what_to_do } = findingWording[group.code];
    const listed = allFindings?.filter(({ code }) => code === group.code) ?? group.first;
    const first = listed.map((finding) => ({ ...finding, detail: wordFinding(finding).detail }));
    return { ...group, title, what_to_do, first };
  };
  return {
    ...report,
    holds: { source: "recorded by the portal", ...report.holds },
    findings: report.findings.map(wordGroup),
    controls,
    not_proved: logCheck ? [...notProved, statedCheckLimit(logCheck)] : notProved,
  };
}
