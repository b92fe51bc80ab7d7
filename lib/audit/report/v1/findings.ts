import type { WriteFile } from "../version";
import { CsvTable } from "./csv";
import fixedText from "./fixed-text.json";
import type { Finding, FindingCode, FindingGroup } from "./report-format";

type Kind = Pick<FindingGroup, "severity" | "title" | "what_to_do">;

const findingKinds = fixedText.findings as Record<FindingCode, Kind>;

const LISTED_A_CODE = 25;
const ENTRIES_A_RUN = 20;

/** Where a finding arose. */
export interface Place {
  index: number;
  time: string;
}

export class Findings {
  readonly #groups = new Map<FindingCode, { count: number; first: Finding[] }>();
  readonly #runs = new Map<
    string,
    { code: FindingCode; at: Place; others: number[]; count: number; detail: string }
  >();
  readonly #csv: CsvTable;

  constructor(write: WriteFile) {
    this.#csv = new CsvTable(
      "findings",
      ["id", "code", "severity", "time", "entries", "title", "detail", "what_to_do"],
      write,
    );
  }

  raise(code: FindingCode, at: Place, related: (number | null)[], detail: string): void {
    const { severity, title, what_to_do } = findingKinds[code];
    const entries = [
      at.index,
      ...related.filter((index): index is number => index !== null && index !== at.index),
    ];
    const finding = { id: `${code}:${at.index}`, code, severity, time: at.time, entries, detail };
    const group = this.#groups.get(code) ?? { count: 0, first: [] };
    this.#groups.set(code, group);
    group.count += 1;
    if (group.first.length < LISTED_A_CODE) group.first.push(finding);
    this.#csv.add([
      finding.id,
      code,
      severity,
      at.time,
      entries.join(" "),
      title,
      detail,
      what_to_do,
    ]);
  }

  /**
   * One finding for each source and UTC day. A wrong clock would otherwise raise one for every
   * record.
   */
  raiseDaily(code: FindingCode, source: string, { index, time }: Place, detail: string): void {
    const key = `${code} ${source}`;
    if (this.#runs.get(key)?.at.time.slice(0, 10) !== time.slice(0, 10)) this.#endRun(key);
    const run = this.#runs.get(key);
    if (!run) {
      this.#runs.set(key, { code, at: { index, time }, others: [], count: 1, detail });
      return;
    }
    run.count += 1;
    if (run.count <= ENTRIES_A_RUN) run.others.push(index);
  }

  finish(): FindingGroup[] {
    for (const key of [...this.#runs.keys()]) this.#endRun(key);

    return (Object.keys(findingKinds) as FindingCode[]).map((code) => ({
      code,
      ...findingKinds[code],
      ...(this.#groups.get(code) ?? { count: 0, first: [] }),
    }));
  }

  #endRun(key: string): void {
    const run = this.#runs.get(key);
    if (!run) return;
    this.#runs.delete(key);
    this.raise(
      run.code,
      run.at,
      run.others,
      run.count > 1
        ? `${run.detail} It is the first of ${run.count} such records that day.`
        : run.detail,
    );
  }
}
