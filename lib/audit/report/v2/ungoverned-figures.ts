// What machines ran while they could not reach the portal: the counts, ungoverned.csv, and findings.
import type { Entry } from "@/lib/core/protocol/entries";
import { type Cell, CsvTable } from "../v1/csv";
import type { WriteFile } from "../version";
import type { Findings } from "./findings";
import type { Report } from "./report-format";

type Ungoverned = Entry<"action.ungoverned">;

const COLUMNS = {
  agent: (data) => data.agent,
  requester: (data) => data.requester?.email ?? null,
  session: (data) => data.session,
  record_id: (data) => data.record_id,
  envelope_hash: (data) => data.envelope_hash,
  would_verdict: ({ would }) => would.verdict,
  would_rule: ({ would }) => would.rule,
  reported_ran_at: ({ reported }) => reported.ran_at,
  reported_fail_mode: ({ reported }) => reported.fail_mode,
  reported_verb: ({ reported }) => reported.verb,
  reported_environment: ({ reported }) => reported.environment,
  reported_system: ({ reported }) => reported.system,
  reported_count: ({ reported }) => reported.count,
} satisfies Record<string, (data: Ungoverned["data"]) => Cell>;

export class UngovernedFigures {
  readonly counts: Report["ungoverned"] = {
    total: 0,
    would: { allow: 0, deny: 0, require_approval: 0 },
    ran_earlier: 0,
  };
  readonly #csv: CsvTable;

  constructor(
    private readonly from: string,
    write: WriteFile,
    private readonly findings: Findings,
    private readonly gateName: (id: string) => string,
  ) {
    const columns = ["entry", "received_at", "gate", "gate_name", ...Object.keys(COLUMNS)];
    this.#csv = new CsvTable("ungoverned", columns, write);
  }

  add(entry: Ungoverned): void {
    const { index, time, data } = entry;
    const { gate, would, reported } = data;
    const gate_name = this.gateName(gate);
    this.counts.total += 1;
    this.counts.would[would.verdict] += 1;
    if (reported.ran_at < this.from) this.counts.ran_earlier += 1;
    const cells = Object.values(COLUMNS).map((cellOf) => cellOf(data));
    this.#csv.add([index, time, gate, gate_name, ...cells]);
    const code = would.verdict === "allow" ? "ran_ungoverned" : "ran_ungoverned_against_policy";
    this.findings.raiseDaily(code, gate, entry, {
      gate_name,
      ran_at: reported.ran_at,
      fail_mode: reported.fail_mode,
      verdict: would.verdict,
      rule: would.rule,
    });
  }
}
