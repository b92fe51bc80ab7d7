import type { Column } from "@/lib/audit/present/blocks";
import { COLOURS, type Sheet, type Style } from "./sheet";

const PADDING = 3.5;
const GUTTER = 9;
/** A table this short moves to the next page whole. */
const KEPT_TOGETHER = 190;

/** A row is never split, and the head is repeated on each page. */
export function drawTable(sheet: Sheet, columns: Column[], rows: string[][]): void {
  const { head, body, cells } = layOut(sheet, columns, rows);
  const drawHead = (): void => {
    for (const { column, x, width } of cells) {
      sheet.draw(column.name, x, sheet.y + PADDING, width, headStyle(column));
    }
    sheet.y += head;
    sheet.rule(sheet.y, COLOURS.bar);
  };
  sheet.need(tableStart(sheet, columns, rows));
  drawHead();
  rows.forEach((row, position) => {
    const height = body[position] ?? 0;
    if (sheet.need(height)) drawHead();
    cells.forEach(({ column, x, width }, at) => {
      const text = row[at] ?? "";
      if (column.look !== "bar") {
        sheet.draw(text, x, sheet.y + PADDING + 1, width, cellStyle(column));
      } else if (Number(text) > 0) {
        sheet.doc
          .rect(x + 4, sheet.y + PADDING + 2.5, Math.max(0.8, Number(text) * (width - 4)), 6.5)
          .fill(COLOURS.bar);
      }
    });
    sheet.y += height;
    sheet.rule(sheet.y);
  });
  sheet.y += 12;
}

/** How much room the table needs to begin on this page. */
export function tableStart(sheet: Sheet, columns: Column[], rows: string[][]): number {
  const { head, body } = layOut(sheet, columns, rows);
  const whole = body.reduce((sum, height) => sum + height, head);
  return whole <= KEPT_TOGETHER ? whole : head + (body[0] ?? 0) + (body[1] ?? 0);
}

function layOut(
  sheet: Sheet,
  columns: Column[],
  rows: string[][],
): { head: number; body: number[]; cells: { column: Column; x: number; width: number }[] } {
  const unit = (sheet.width + GUTTER) / columns.reduce((sum, { width }) => sum + width, 0);
  let next = sheet.left;
  const cells = columns.map((column) => {
    const x = next;
    next += column.width * unit;
    return { column, x, width: column.width * unit - GUTTER };
  });
  const heightOf = (texts: string[], style: (column: Column) => Style): number =>
    Math.max(
      ...cells.map(({ column, width }, at) =>
        column.look === "bar" ? 0 : sheet.measure(texts[at] ?? "", width, style(column)),
      ),
    ) +
    2 * PADDING;
  return {
    head: heightOf(
      columns.map(({ name }) => name),
      headStyle,
    ),
    body: rows.map((row) => heightOf(row, cellStyle)),
    cells,
  };
}

function headStyle({ look }: Column): Style {
  return {
    font: "bold",
    size: 8,
    colour: COLOURS.muted,
    align: look === "number" ? "right" : "left",
  };
}

function cellStyle({ look }: Column): Style {
  return look === "code"
    ? { font: "mono", size: 7.8 }
    : { size: 8.5, align: look === "number" ? "right" : "left" };
}
