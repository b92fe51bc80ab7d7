import type pg from "pg";
import { OperatorError } from "@/lib/core/base/errors";
import { quoted, type Table } from "./catalogue";
import { LONGEST_LINE } from "./format";

const PAGE_BYTES = 8 * 2 ** 20;
const MOST_PAGE_ROWS = 2000;

/** Yields pages of lines, one for each row. */
export async function* dumpTable(client: pg.ClientBase, table: Table): AsyncGenerator<string[]> {
  const pageRows = Math.min(
    MOST_PAGE_ROWS,
    Math.ceil(PAGE_BYTES / ((await widestRow(client, table)) + 1)),
  );
  const columns = table.columns.map(({ name }) => `${quoted(name)}::text`).join(", ");
  await client.query(
    `DECLARE dumped NO SCROLL CURSOR FOR SELECT ${columns} FROM ${quoted(table.name)}`,
  );
  for (;;) {
    const { rows } = await client.query({
      text: `FETCH ${pageRows} FROM dumped`,
      rowMode: "array",
    });
    if (rows.length === 0) break;
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`);
    if (lines.some((line) => Buffer.byteLength(line) > LONGEST_LINE)) {
      throw new OperatorError(
        `A row of ${table.name} is larger than ${LONGEST_LINE / 2 ** 20} MiB, ` +
          "the most that a backup takes.",
      );
    }
    yield lines;
  }
  await client.query("CLOSE dumped");
}

/**
 * Rows run from a hundred bytes to megabytes, so a fixed number of them would not bound the memory.
 */
async function widestRow(client: pg.ClientBase, { name, columns }: Table): Promise<number> {
  const widths = columns
    .filter(({ isFixedWidth }) => !isFixedWidth)
    .map((column) => {
      const value = quoted(column.name);
      // As text, each byte takes two hex digits.
      const width =
        column.type === "bytea" ? `2 * octet_length(${value})` : `octet_length(${value}::text)`;
      return `coalesce(${width}, 0)`;
    });
  const { rows } = await client.query<{ width: number | null }>(
    `SELECT max(${["0", ...widths].join(" + ")}) AS width FROM ${quoted(name)}`,
  );
  return rows[0]?.width ?? 0;
}
