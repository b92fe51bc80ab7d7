// What machines reported of running actions: the counts, results.csv, and findings about them.
import type { Entry } from "@/lib/core/protocol/entries";
import { wasUnreleased } from "@/lib/core/results/authority";
import { type Cell, CsvTable } from "../v1/csv";
import type { WriteFile } from "../version";
import type { Findings } from "./findings";
import type { KnownHold } from "./hold-book";
import type { ActionResult, Report, ResultCounts, StatusCounts } from "./report-format";
import { Standings } from "./standings";

type Result = Entry<"action.reported">;

const COLUMNS = [
  "entry",
  "received_at",
  "gate",
  "gate_name",
  "agent",
  "about_entry",
  "hold",
  "decision_id",
  "grant",
  "session",
  "authority",
  "differs",
  "contradicts_entry",
  "reported_status",
  "reported_exit_code",
  "reported_duration_ms",
  "reported_output_sha256",
];

/** An action is known by the entry that opened its hold, or else by that of its decision. */
export class ResultFigures {
  readonly #standings = new Standings();
  readonly #results = new Map<number, ActionResult>();
  /** The actions that people approved in the period, and those that grants allowed in it. */
  readonly #approved = new Map<number, KnownHold>();
  readonly #granted = new Set<number>();
  readonly #earlier = noStatuses();
  readonly #reports = { total: 0, without_approval: 0, differing: 0, contradicting: 0 };
  readonly #csv: CsvTable;

  constructor(
    private readonly from: string,
    write: WriteFile,
    private readonly findings: Findings,
    private readonly gateName: (id: string) => string,
  ) {
    this.#csv = new CsvTable("results", COLUMNS, write);
  }

  /** `hold` is the one that the entry is about, as it stands after the entry. */
  add(entry: Entry, hold: KnownHold | undefined): void {
    this.#standings.add(entry, hold);
    if (entry.type === "action.reported") return this.#addResult(entry);
    if (entry.time < this.from) return;
    if (entry.type === "decision.made" && entry.data.grant) this.#granted.add(entry.index);
    // The approval of a task approves no action.
    if (entry.type === "hold.decided" && hold?.outcome === "approved" && hold.envelopeHash) {
      this.#approved.set(hold.openedIndex, hold);
    }
  }

  /** The first that had come by the end of the period. */
  resultOf(about: number): ActionResult | null {
    return this.#results.get(about) ?? null;
  }

  finish(): Report["results"] {
    const unspent = [...this.#approved].filter(
      ([about, hold]) => hold.isByEngine && hold.spentIndex === null && !this.#results.has(about),
    );
    return {
      approved: this.#count(this.#approved.keys()),
      approved_unspent: unspent.length,
      granted: this.#count(this.#granted),
      allowed_earlier: this.#earlier,
      reports: this.#reports,
    };
  }

  #count(actions: Iterable<number>): ResultCounts {
    const counts = { ...noStatuses(), no_result: 0 };
    for (const about of actions) counts[this.resultOf(about)?.status ?? "no_result"] += 1;
    return counts;
  }

  #addResult(entry: Result): void {
    const { index, time, data } = entry;
    const { about, authority, differs, reported } = data;
    const first = this.#results.get(about);
    if (first) {
      first.later += 1;
      first.differs ||= differs;
    } else {
      const { status, exit_code } = reported;
      const result = { entry: index, time, status, exit_code, authority, differs, later: 0 };
      this.#results.set(about, result);
    }
    if (time < this.from) return;
    this.#reports.total += 1;
    this.#csv.add(this.#rowOf(entry, first));
    this.#raiseFindings(entry, first);
    if (first || !isAllowed(entry) || this.#approved.has(about) || this.#granted.has(about)) return;
    this.#earlier[reported.status] += 1;
  }

  #raiseFindings(entry: Result, first: ActionResult | undefined): void {
    const { gate, about, hold_id, decision_id, authority, differs, reported } = entry.data;
    const facts = {
      gate_name: this.gateName(gate),
      known_by: hold_id === null ? ("decision" as const) : ("hold" as const),
      id: hold_id ?? decision_id,
      authority,
      status: reported.status,
      exit_code: reported.exit_code,
    };
    if (wasUnreleased(authority)) {
      this.#reports.without_approval += 1;
      this.findings.raise("ran_without_approval", entry, [about], facts);
    }
    if (differs) {
      this.#reports.differing += 1;
      this.findings.raise("ran_another_action", entry, [about], facts);
    }
    if (!first) return;
    this.#reports.contradicting += 1;
    this.findings.raise("contradicting_result", entry, [first.entry, about], {
      ...facts,
      first: { status: first.status, exit_code: first.exit_code },
    });
  }

  #rowOf({ index, time, data }: Result, first: ActionResult | undefined): Cell[] {
    const { status, exit_code, duration_ms, output_sha256 } = data.reported;
    return [
      index,
      time,
      data.gate,
      this.gateName(data.gate),
      data.agent,
      data.about,
      data.hold,
      data.decision_id,
      data.grant,
      data.session,
      data.authority,
      data.differs ? "yes" : "no",
      first?.entry ?? null,
      status,
      exit_code,
      duration_ms,
      output_sha256,
    ];
  }
}

function noStatuses(): StatusCounts {
  return { succeeded: 0, failed: 0, interrupted: 0, unknown: 0 };
}

/** An approval at the gate is only the gate's word, and has a finding of its own. */
function isAllowed({ data }: Result): boolean {
  return data.authority === "approved" || data.authority === "granted";
}
