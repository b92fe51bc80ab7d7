// The period's tasks: their counts, and tasks.csv.
import { UnsoundHistory, type WriteFile } from "../version";
import type { Entry } from "./entries";
import { CsvTable } from "./csv";
import { Tally } from "./figures";
import type { Report } from "./report-format";

const COLUMNS = [
  "entry",
  "screened_at",
  "task",
  "status",
  "rules",
  "gate",
  "gate_name",
  "requester",
  "session",
  "hold",
  "model",
  "not_sent_because",
];

export class TaskFigures {
  readonly #counts = {
    total: 0,
    by_status: { PLAN_READY: 0, NEEDS_REVIEW: 0, BLOCKED: 0 },
    sent_to_a_model: 0,
    planned: 0,
  };
  readonly #rules = new Tally();
  readonly #csv: CsvTable;

  constructor(
    write: WriteFile,
    private readonly gateName: (id: string) => string,
  ) {
    this.#csv = new CsvTable("tasks", COLUMNS, write);
  }

  add({ index, time, type, data }: Entry<"task.screened" | "task.planned">): void {
    if (data.status === "BLOCKED" && (type === "task.planned" || data.planning)) {
      throw new UnsoundHistory(index, "has a blocked task go to a model");
    }
    if (type === "task.planned") {
      if (!data.no_plan) this.#counts.planned += 1;
      return;
    }
    const { task, status, matched, gate, requester, session, review, planning, no_plan } = data;
    if ((status === "NEEDS_REVIEW") !== (review !== null)) {
      throw new UnsoundHistory(index, "gives a task a status that does not fit its hold");
    }
    this.#counts.total += 1;
    this.#counts.by_status[status] += 1;
    this.#counts.sent_to_a_model += planning ? 1 : 0;
    if (matched[0]) this.#rules.add(matched[0].rule);
    this.#csv.add([
      index,
      time,
      task,
      status,
      matched.map(({ rule }) => rule).join("; "),
      gate,
      gate && this.gateName(gate),
      requester?.email ?? null,
      session,
      review,
      planning?.model ?? null,
      no_plan,
    ]);
  }

  finish(): Report["tasks"] {
    return { ...this.#counts, by_rule: this.#rules.breakdown() };
  }
}
