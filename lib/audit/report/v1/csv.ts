// RFC 4180 in UTF-8. It is written here, and not by a library, because its bytes must never change.

import type { WriteFile } from "../version";

export type Cell = string | number | null;

/** A spreadsheet holds 1,048,576 rows. */
const ROWS_A_FILE = 1_000_000;

export class CsvTable {
  #rows = 0;

  constructor(
    private readonly name: string,
    private readonly columns: string[],
    private readonly write: WriteFile,
    private readonly rowsAFile: number = ROWS_A_FILE,
  ) {
    this.#begin();
  }

  add(cells: Cell[]): void {
    if (this.#rows > 0 && this.#rows % this.rowsAFile === 0) this.#begin();
    this.write(this.#fileName(), `${cells.map(formatCell).join(",")}\r\n`);
    this.#rows += 1;
  }

  /** Without the byte order mark, Excel reads the file in a legacy code page. */
  #begin(): void {
    this.write(this.#fileName(), `\uFEFF${this.columns.join(",")}\r\n`);
  }

  #fileName(): string {
    const part = Math.floor(this.#rows / this.rowsAFile) + 1;
    return `${this.name}${part > 1 ? `-${part}` : ""}.csv`;
  }
}

/**
 * A spreadsheet would run text that starts like a formula. A semicolon or tab is quoted too, for
 * importers that split on those as well as on commas.
 */
function formatCell(cell: Cell): string {
  if (typeof cell !== "string") return cell === null ? "" : String(cell);
  const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
