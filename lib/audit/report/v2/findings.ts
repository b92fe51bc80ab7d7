import { type DailyCode, type Facts, type FindingCode, severities } from "./finding-kinds";
import type { FindingsCsv } from "./findings-csv";
import type { Finding, FindingGroup } from "./report-format";

const LISTED_A_CODE = 25;
const ENTRIES_A_RUN = 20;

/** Where a finding arose. */
export interface Place {
  index: number;
  time: string;
  clock?: string;
}

/** The records of one day that make one finding. */
interface Run {
  code: DailyCode;
  at: Place;
  others: number[];
  facts: Facts[DailyCode];
}

export class Findings {
  readonly #groups = new Map<FindingCode, { count: number; first: Finding[] }>();
  readonly #runs = new Map<string, Run>();

  constructor(private readonly csv: FindingsCsv) {}

  raise<Code extends FindingCode>(
    code: Code,
    at: Place,
    related: (number | null)[],
    facts: Facts[Code],
  ): void {
    const others = related.filter((index): index is number => index !== null && index !== at.index);
    const finding: Finding<Code> = {
      id: `${code}:${at.index}`,
      code,
      severity: severities[code],
      time: at.time,
      entries: [at.index, ...others],
      facts,
    };
    const group = this.#groups.get(code) ?? { count: 0, first: [] };
    this.#groups.set(code, group);
    group.count += 1;
    if (group.first.length < LISTED_A_CODE) group.first.push(finding);
    this.csv.add(finding);
  }

  /**
   * Raises one finding for each source and UTC day. A wrong clock would otherwise raise one for
   * every record.
   */
  raiseDaily<Code extends DailyCode>(
    code: Code,
    source: string,
    { index, time }: Place,
    first: Omit<Facts[Code], "records">,
  ): void {
    const key = `${code} ${source}`;
    if (this.#runs.get(key)?.at.time.slice(0, 10) !== time.slice(0, 10)) this.#endRun(key);
    const run = this.#runs.get(key);
    if (!run) {
      const facts = { ...first, records: 1 } as Facts[Code];
      this.#runs.set(key, { code, at: { index, time }, others: [], facts });
      return;
    }
    run.facts.records += 1;
    if (run.facts.records <= ENTRIES_A_RUN) run.others.push(index);
  }

  finish(): FindingGroup[] {
    for (const key of [...this.#runs.keys()]) this.#endRun(key);
    return (Object.keys(severities) as FindingCode[]).map((code) => ({
      code,
      severity: severities[code],
      ...(this.#groups.get(code) ?? { count: 0, first: [] }),
    }));
  }

  #endRun(key: string): void {
    const run = this.#runs.get(key);
    if (!run) return;
    this.#runs.delete(key);
    this.raise(run.code, run.at, run.others, run.facts);
  }
}
