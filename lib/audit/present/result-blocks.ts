// What ran. All of it is the machines' report, and every sentence says so.
import type { ResultCounts, StatusCounts } from "@/lib/audit/report/v2/report-format";
import { counted, listed, number } from "@/lib/core/base/numbers";
import { resultStatuses } from "@/lib/core/protocol/result-statuses";
import { endingWords, resultWarning } from "@/lib/core/wording/result-words";
import { barTable, type Block } from "./blocks";
import type { WordedReport } from "./word-report";

const SOURCE = "reported by the machines";

const COLUMN_WORDS: Record<keyof ResultCounts, string> = {
  succeeded: "Succeeded",
  failed: "Failed",
  interrupted: "Interrupted",
  unknown: "Unknown",
  no_result: "No result",
};

/** Sentences to append to a summary, lest an approval pass for proof that its action ran. */
export function resultWords({ results, ungoverned }: WordedReport): string {
  if (!results || !ungoverned) return "";
  const { approved, granted } = results;
  const both = (key: keyof ResultCounts): number => approved[key] + granted[key];
  const total = sum(approved) + sum(granted);
  const reported = resultStatuses
    .filter((status) => both(status) > 0)
    .map((status) => `${number(both(status))} as ${status}`);
  const parts = [
    ...(reported.length > 0 ? [`machines reported ${listed(reported, "and")}`] : []),
    ...(both("no_result") > 0 ? [`${number(both("no_result"))} had no result`] : []),
  ];
  const ran =
    total > 0 ? ` Of ${counted(total, "approved or granted action")}, ${parts.join("; ")}.` : "";
  if (ungoverned.total === 0) return ran;
  return `${ran} Machines reported ${counted(ungoverned.total, "action")} that ran ungoverned.`;
}

export function resultBlocks({ results }: WordedReport): Block[] {
  if (!results) return [];
  const { approved, approved_unspent, granted, allowed_earlier } = results;
  const groups: [string, StatusCounts & { no_result?: number }][] = [
    ["Approved by a person", approved],
    ["Under a grant", granted],
    ["Approved or granted before the period", allowed_earlier],
  ];
  const keys = Object.keys(COLUMN_WORDS) as (keyof ResultCounts)[];
  const rows = groups
    .filter(([, counts]) => sum(counts) > 0)
    .map(([name, counts]) => [name, ...keys.map((key) => cellOf(counts[key]))]);
  if (rows.length === 0 && results.reports.total === 0) return [];
  const columns = [
    { name: "Actions", width: 3.4 },
    ...keys.map((key) => ({ name: COLUMN_WORDS[key], width: 1.45, look: "number" as const })),
  ];
  const blocks: Block[] = [
    { kind: "section", text: "Results", source: SOURCE },
    {
      kind: "paragraph",
      text:
        "After an approved or granted action, its machine reports how it ended. The portal sees " +
        "only that report. “Unknown” is a report that it ran, which does not say how it ended. " +
        "“No result” means that none had come by the end of the period: the action may or may " +
        "not have run, and a later result counts in the period in which it comes. holds.csv has " +
        "each hold's result and exit code, and results.csv every report.",
    },
  ];
  if (rows.length > 0) blocks.push({ kind: "table", columns, rows });
  if (approved_unspent > 0) {
    const text =
      `For ${number(approved_unspent)} of the approved with no result, the agent had not come ` +
      "back for the approval, so the engine had not released the action.";
    blocks.push({ kind: "paragraph", isNote: true, text });
  }
  return [...blocks, ...alarmBlocks(results.reports)];
}

export function ungovernedBlocks({ ungoverned }: WordedReport): Block[] {
  if (!ungoverned?.total) return [];
  const { total, would, ran_earlier } = ungoverned;
  const earlier =
    ran_earlier > 0 ? ` By their machines' clocks, ${number(ran_earlier)} ran before it.` : "";
  return [
    { kind: "section", text: "Actions that ran ungoverned", source: SOURCE },
    {
      kind: "paragraph",
      text:
        "A machine that cannot reach the portal lets an action run if its fail mode allows " +
        `that, and reports it later. The period received ${counted(total, "such record")}.` +
        `${earlier} One that arrived after its end is in a later report. None counts as a ` +
        "decision, and ungoverned.csv has each.",
    },
    barTable("On arrival, and without budgets, the policy would have", [
      ["Allowed it", would.allow],
      ["Held it for a person", would.require_approval],
      ["Denied it", would.deny],
    ]),
  ];
}

/** A report of version 1 has no `result` at all, and says nothing. */
export function sampledResultBlocks({
  outcome,
  result,
}: WordedReport["sample"]["holds"][number]): Block[] {
  if (result === null && outcome === "approved") {
    const text =
      "No result had been reported by the end of the period. It may or may not have run.";
    return [{ kind: "paragraph", text }];
  }
  if (!result) return [];
  const sentences = [
    `Its machine reported that it ${endingWords(result)} (entry ${result.entry}).`,
    resultWarning(result),
    result.later > 0 && `That was contradicted by ${counted(result.later, "later report")}.`,
  ];
  return [{ kind: "paragraph", text: sentences.filter(Boolean).join(" ") }];
}

function alarmBlocks(reports: NonNullable<WordedReport["results"]>["reports"]): Block[] {
  const counts: [string, number][] = [
    ["The action was denied, or had no valid approval", reports.without_approval],
    ["What ran is not what was asked", reports.differing],
    ["It contradicts an earlier report", reports.contradicting],
  ];
  if (counts.every(([, count]) => count === 0)) return [];
  return [barTable("Reports that are findings", counts)];
}

/** Only the period's own approvals and grants are followed up, so only they can lack a result. */
function cellOf(count: number | undefined): string {
  return count === undefined ? "–" : number(count);
}

function sum(counts: StatusCounts): number {
  return Object.values(counts).reduce((total, count) => total + count, 0);
}
