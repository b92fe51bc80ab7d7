import { counted, number } from "@/lib/core/base/numbers";
import { periodWords } from "@/lib/core/base/periods";
import type { SampleCommands } from "@/lib/core/protocol/attestations-api";
import { type Block, type Medium, moment, quoted } from "./blocks";
import { decisionBlocks, holdBlocks } from "./count-blocks";
import { findingBlocks } from "./finding-blocks";
import { grantBlocks } from "./grant-blocks";
import { resultBlocks, resultWords, ungovernedBlocks } from "./result-blocks";
import { sampleBlocks } from "./sample-blocks";
import { scopeBlocks } from "./scope-blocks";
import { taskBlocks } from "./task-blocks";
import { voteBlocks } from "./vote-blocks";
import type { WordedReport } from "./word-report";

export function presentReport(
  report: WordedReport,
  commands: SampleCommands,
  medium: Medium,
): Block[] {
  return [
    ...summaryBlocks(report, medium),
    ...findingBlocks(report, medium),
    ...holdBlocks(report),
    ...voteBlocks(report, medium),
    ...grantBlocks(report, commands, medium),
    ...resultBlocks(report),
    ...ungovernedBlocks(report),
    ...decisionBlocks(report, medium),
    ...taskBlocks(report),
    ...scopeBlocks(report, medium),
    ...sampleBlocks(report, commands, medium),
    ...controlBlocks(report),
  ];
}

/** A sentence to append, lest the time before the log pass for a quiet one. */
export function lateStart({ log_began, from }: WordedReport["scope"], timeZone: string): string {
  if (log_began === null) {
    return " The log began only after this period, so it says nothing about it.";
  }
  return log_began > from
    ? ` The log began only at ${moment(log_began, timeZone)}, ` +
        "so it says nothing about the time before."
    : "";
}

/** A sentence to append, lest an action under a grant pass for one that a person saw. */
export function grantWords({ grants }: WordedReport): string {
  if (!grants?.uses.total) return "";
  return ` Grants allowed ${counted(grants.uses.total, "action")} that no person saw.`;
}

type Counts = Pick<WordedReport["findings"][number], "severity" | "count">[];

export function findingWords(findings: Counts): string {
  const found = countOf(findings);
  if (found === 0) return "None of the report's checks found anything in this period.";
  const bySeverity = ["high", "medium", "low"].map((severity) => {
    const count = countOf(findings.filter((group) => group.severity === severity));
    return `${number(count)} ${severity}`;
  });
  return `The report's checks raised ${counted(found, "finding")}: ${bySeverity.join(", ")}.`;
}

function countOf(findings: Counts): number {
  return findings.reduce((sum, { count }) => sum + count, 0);
}

function organisationWords({ organisation, organisation_name }: WordedReport["scope"]): string {
  if (organisation_name) return quoted(organisation_name, 200);
  return organisation ? `Not named; its id is ${organisation}` : "The log had not begun";
}

function relianceWords({ report_version }: WordedReport, medium: Medium): string {
  if (medium === "verifier") {
    return (
      "Your verifier wrote this text from the signed entries. " +
      "It took nothing from report.pdf, and no wording that it had not checked."
    );
  }
  const checked =
    report_version === 1
      ? "The verifier works out report.json and the CSV files again from the signed entries. "
      : "The verifier works out the figures and findings in report.json and the CSV files " +
        "again from the signed entries, but not their wording. ";
  return (
    "This text proves nothing by itself. Verify the bundle that it belongs to, with a key " +
    "and a verifier that you did not get from the bundle; VERIFY.txt says how. " +
    checked +
    "With --report, it writes this text itself. Long lists are shortened here: " +
    "the CSV files have every decision, hold, grant, result, agent, task and finding."
  );
}

function summaryBlocks(report: WordedReport, medium: Medium): Block[] {
  const { scope, decisions, holds, grants, findings, not_proved } = report;
  const high = findings.filter((group) => group.severity === "high" && group.count > 0);
  const observed = decisions.observed.deny + decisions.observed.require_approval;
  const { count, first_index, last_index } = scope.entries;
  return [
    {
      kind: "title",
      text: "Attestation of agents' actions and people's decisions",
      subtitle: periodWords(scope),
    },
    {
      kind: "figures",
      items: [
        { label: "Decisions", value: number(decisions.total) },
        { label: "Holds opened", value: number(holds.opened) },
        { label: "Approved by a person", value: number(holds.approved) },
        ...(grants?.count ? [{ label: "Under a grant", value: number(grants.uses.total) }] : []),
        { label: "Denied by a person", value: number(holds.denied) },
        { label: "High findings", value: number(countOf(high)) },
      ],
    },
    {
      kind: "paragraph",
      text:
        "A gate stands before an AI agent, and allows, denies or holds each action: " +
        "that is a decision. Nothing held may go ahead unless an entitled person approved it in " +
        "time: that very action, or a grant that plainly covers it. " +
        findingWords(findings) +
        grantWords(report) +
        resultWords(report) +
        (observed > 0
          ? ` In observe mode, ${counted(observed, "action")} that the policy would have held ` +
            `or denied ${observed === 1 ? "was" : "were"} allowed.`
          : "") +
        lateStart(scope, scope.time_zone),
    },
    ...(high.length > 0
      ? [
          {
            kind: "list",
            items: high.map((group) => `High: ${group.title} (${number(group.count)}).`),
          } satisfies Block,
        ]
      : []),
    {
      kind: "facts",
      rows: [
        ["Log", scope.origin],
        ["Organisation", organisationWords(scope)],
        [
          "Period",
          `${moment(scope.from, scope.time_zone)} up to ${moment(scope.to, scope.time_zone)}`,
        ],
        [
          "Time zone",
          `${scope.time_zone}. A time that ends in Z, as those in the CSV files do, is in UTC.`,
        ],
        [
          "Entries",
          count === 0 ? "None" : `${number(count)}, numbers ${first_index} to ${last_index}`,
        ],
        ["Signed root", scope.checkpoint.root],
      ],
    },
    { kind: "heading", text: "Before you rely on it" },
    { kind: "paragraph", text: relianceWords(report, medium) },
    { kind: "heading", text: "What it does not prove" },
    { kind: "list", items: not_proved },
  ];
}

function controlBlocks({ controls }: WordedReport): Block[] {
  const columns = [
    { name: "Control", width: 1.5 },
    { name: "What it asks", width: 3 },
    { name: "Shown here", width: 3 },
    { name: "Not shown", width: 3 },
  ];
  return [
    { kind: "section", text: "Controls that this supports evidence for" },
    {
      kind: "paragraph",
      text:
        "Whether a control applies, and whether it is met, is for the auditor to judge. " +
        "Each is summarised in our own words; rely on the source's text.",
    },
    ...[...new Set(controls.map(({ framework }) => framework))].flatMap((framework): Block[] => [
      { kind: "heading", text: framework },
      {
        kind: "table",
        columns,
        rows: controls
          .filter((control) => control.framework === framework)
          .map(({ reference, asks, shown, not_shown }) => [reference, asks, shown, not_shown]),
      },
    ]),
  ];
}
