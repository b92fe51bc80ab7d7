import {
  type Breakdown,
  type HoldEnding,
  outcomes,
  type VerdictCounts,
} from "@/lib/audit/report/v1/report-format";
import { counted, number } from "@/lib/core/base/numbers";
import { barTable, type Block, type Medium, moment, quoted, span } from "./blocks";
import type { WordedReport } from "./word-report";

export const OUTCOME_WORDS: Record<HoldEnding | "open", string> = {
  approved: "Approved by a person",
  denied: "Denied by a person",
  expired: "Expired undecided",
  withdrawn: "Withdrawn",
  resolved_at_gate: "Resolved at the gate",
  open: "Open at the end",
};

const VALUES_ON_PAPER = 8;

export function holdBlocks({ holds, after_denials }: WordedReport): Block[] {
  const {
    open_at_start,
    opened,
    open_at_end,
    time_to_decide: times,
    approved_with_unknown_requester: unknown,
  } = holds;
  const section: Block = { kind: "section", text: "Holds", source: holds.source };
  if (open_at_start + opened === 0) {
    return [section, { kind: "paragraph", text: "No hold was open at any time in the period." }];
  }
  const ends: [string, number][] = [
    ...outcomes.map((outcome): [string, number] => [OUTCOME_WORDS[outcome], holds[outcome]]),
    [OUTCOME_WORDS.open, open_at_end],
  ];
  const total = ends.reduce((sum, [, count]) => sum + count, 0);
  const bounds = times.histogram.map(({ under_seconds }) => boundWords(under_seconds));
  const bucketName = (position: number): string => {
    if (position === 0) return `Under ${bounds[0]}`;
    if (position === bounds.length - 1) return `${bounds[position - 1]} or more`;
    return `${bounds[position - 1]} to ${bounds[position]}`;
  };
  return [
    section,
    {
      kind: "paragraph",
      text:
        `${number(open_at_start)} open at the start + ${number(opened)} opened = ` +
        `${number(total)}, which end as follows. holds.csv has one row for each.`,
    },
    barTable("Outcome", ends),
    ...afterDenialBlocks(after_denials),
    ...(unknown === 0
      ? []
      : [
          {
            kind: "paragraph",
            isNote: true,
            text:
              `For ${number(unknown)} of the approved, the portal did not know who had asked, ` +
              "so it cannot show that someone else approved.",
          } as const,
        ]),
    ...(times.count === 0
      ? []
      : [
          { kind: "heading", text: "Time to decide" } as const,
          {
            kind: "paragraph",
            text:
              "From a hold's arrival to a person's decision. " +
              `Half were decided within about ${span(times.median_seconds || 1)}, and nine in ` +
              `ten within about ${span(times.p90_seconds || 1)}.`,
          } as const,
          barTable(
            "Time",
            times.histogram.map(({ count }, position) => [bucketName(position), count]),
          ),
        ]),
  ];
}

function afterDenialBlocks(counts: WordedReport["after_denials"]): Block[] {
  if (!counts || Object.values(counts).every((count) => count === 0)) return [];
  return [
    barTable("After a person's denial", [
      ["The same action, refused with no new hold", counts.refused_again],
      ["Another route to its target, held", counts.other_routes],
      ["The denial was lifted by a person", counts.lifted],
    ]),
  ];
}

export function decisionBlocks(
  { decisions, grants, scope }: WordedReport,
  medium: Medium,
): Block[] {
  const { total, by_source, observed, over_time } = decisions;
  const sum = ({ allow, deny, require_approval }: VerdictCounts): number =>
    allow + deny + require_approval;
  const made = sum(by_source.made_by_engine);
  const reported = sum(by_source.reported_by_gate);
  const section: Block = {
    kind: "section",
    text: "Decisions",
    source: sourceWords(made, reported),
  };
  const verdictTable = (
    name: string,
    { allow, deny, require_approval }: VerdictCounts,
    lenient = { deny: 0, require_approval: 0 },
    granted = 0,
  ): Block => {
    const unheldRows: [string, number][] = [
      ["Allowed under a grant, in place of a hold", granted],
      ["Allowed in observe mode, in place of a hold", lenient.require_approval],
      ["Allowed in observe mode, in place of a denial", lenient.deny],
    ];
    return barTable(name, [
      ["Allowed", allow - lenient.deny - lenient.require_approval - granted],
      ...unheldRows.filter(([, count]) => count > 0),
      ["Held for a person", require_approval],
      ["Denied", deny],
    ]);
  };
  if (total === 0) {
    return [
      section,
      { kind: "paragraph", text: "No decision was made or reported in the period." },
    ];
  }
  const most = medium === "paper" ? VALUES_ON_PAPER : Infinity;
  const table = (name: string, { top }: Breakdown): Block => {
    const listed = top
      .slice(0, most)
      .map(({ value, count }): [string, number] => [
        value === null ? "(not reported)" : quoted(value),
        count,
      ]);
    const rest = listed.reduce((left, [, count]) => left - count, total);
    return barTable(name, rest > 0 ? [...listed, ["(all others)", rest]] : listed, "code");
  };
  const step = over_time.step_hours === 24 ? "24 hours" : counted(over_time.step_hours / 24, "day");
  const chart: Block = {
    kind: "chart",
    label: `Decisions received in each ${step} from the period's start`,
    counts: over_time.counts,
    first: moment(scope.from, scope.time_zone),
    last: moment(scope.to, scope.time_zone),
  };
  return [
    section,
    {
      kind: "paragraph",
      text:
        `Of ${counted(total, "decision")} in the period, the built-in engine made ` +
        `${number(made)}, and gates reported ${number(reported)} of their own. ` +
        "The tables by rule, agent, system and environment add up to all of them. " +
        (reported > 0
          ? 'Most gates report a held action only when it ends, so "held" need not equal the holds opened.'
          : "An approved action that is sent again counts once as held, and once as allowed."),
    },
    ...(over_time.counts.length > 1 ? [chart] : []),
    ...(made > 0
      ? [
          verdictTable(
            "The engine's verdict",
            by_source.made_by_engine,
            observed,
            grants?.uses.total,
          ),
        ]
      : []),
    ...(reported > 0
      ? [verdictTable("The verdict that a gate reported", by_source.reported_by_gate)]
      : []),
    table("Rule", decisions.by_rule),
    table("Agent", decisions.by_agent),
    table("System", decisions.by_system),
    table("Environment", decisions.by_environment),
  ];
}

function boundWords(seconds: number | null): string {
  if (seconds === 60) return "1 min";
  return seconds === 3600 ? "1 h" : span(seconds);
}

function sourceWords(made: number, reported: number): string {
  if (made === 0) return "reported by the gate";
  if (reported === 0) return "recorded by the portal";
  return "recorded by the portal, or reported by the gate";
}
