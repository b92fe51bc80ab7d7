// findings.csv has three columns of wording for its readers. The verifier compares all the others.
import { CsvTable } from "../v1/csv";
import type { WriteFile } from "../version";
import type { Finding } from "./report-format";

export interface FindingWords {
  title: string;
  detail: string;
  what_to_do: string;
}

export type WordFinding = (finding: Finding) => FindingWords;

export const NO_WORDS: FindingWords = { title: "", detail: "", what_to_do: "" };
export const FINDINGS_FILES = /^findings(-\d+)?\.csv$/;

const COLUMNS = [
  "id",
  "code",
  "severity",
  "time",
  "entries",
  "title",
  "detail",
  "what_to_do",
  "facts",
];
const HEADER = `${COLUMNS.join(",")}\r`;

/** A cell as CsvTable writes it, so that wording can start no formula and add no cell or row. */
const CELL = String.raw`(?!"?[=+\-@\t])(?:(?:"[^"\r]*")+|[^",;\t\r]*)`;
const UP_TO_FACTS = new RegExp(`^((?:[^,]*,){5})${CELL},${CELL},${CELL},`);

export class FindingsCsv {
  readonly #table: CsvTable;

  constructor(
    write: WriteFile,
    private readonly wordFinding: WordFinding,
  ) {
    this.#table = new CsvTable("findings", COLUMNS, write);
  }

  add(finding: Finding): void {
    const { id, code, severity, time, entries, facts } = finding;
    const { title, detail, what_to_do } = this.wordFinding(finding);
    // Each row is one line, so that it can be checked by itself.
    const words = [title, detail, what_to_do].map((text) => text.replace(/[\r\n]+/g, " "));
    this.#table.add([id, code, severity, time, entries.join(" "), ...words, JSON.stringify(facts)]);
  }
}

/** Gives a line of the file, without its line feed, as it would be with `NO_WORDS`. */
export function blankWording(line: string): string {
  return line === HEADER ? line : line.replace(UP_TO_FACTS, "$1,,,");
}
