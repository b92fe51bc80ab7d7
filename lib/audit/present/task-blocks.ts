import { counted, number } from "@/lib/core/base/numbers";
import { taskStatuses } from "@/lib/core/protocol/task";
import { TASK_STATUS_WORDS } from "@/lib/core/wording/task-words";
import { barTable, type Block, quoted } from "./blocks";
import type { WordedReport } from "./word-report";

const LISTED_RULES = 12;

export function taskBlocks({
  tasks: { total, by_status, by_rule, sent_to_a_model, planned },
}: WordedReport): Block[] {
  if (total === 0) return [];
  const rules = by_rule.top
    .slice(0, LISTED_RULES)
    .map(({ value, count }): [string, number] => [quoted(value ?? ""), count]);
  const rest = rules.reduce((left, [, count]) => left - count, total - by_status.PLAN_READY);
  return [
    { kind: "section", text: "Tasks", source: "recorded by the portal" },
    {
      kind: "paragraph",
      text:
        `The task gate screened ${counted(total, "task")} by their words. ` +
        `${number(sent_to_a_model)} went to a model, and ` +
        `${counted(planned, "simulated plan")} came back. ` +
        "tasks.csv has one row for each task. " +
        "One that needs review also counts among the holds. " +
        "Approving it approves no action, and a status does not show what an agent then did.",
    },
    barTable(
      "Status",
      taskStatuses.map((status) => [TASK_STATUS_WORDS[status], by_status[status]]),
    ),
    ...(rules.length > 0
      ? [barTable("Rule", rest > 0 ? [...rules, ["(all others)", rest]] : rules, "code")]
      : []),
  ];
}
