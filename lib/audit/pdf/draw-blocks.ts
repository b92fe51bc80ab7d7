import { type Block } from "@/lib/audit/present/blocks";
import { number } from "@/lib/core/base/numbers";
import { drawTable, tableStart } from "./draw-table";
import { COLOURS, type Sheet } from "./sheet";

type Of<Kind extends Block["kind"]> = Extract<Block, { kind: Kind }>;

const CODE = { font: "mono", size: 7.8 } as const;
const CODE_MARGIN = 15;
const NOTE = { size: 8.5, colour: COLOURS.muted };
const CHART_HEIGHT = 70;

/** `following` lets a heading move to the next page with the start of what it heads. */
export function drawBlock(sheet: Sheet, block: Block, following: Block[]): void {
  if (block.kind === "section" || block.kind === "heading") {
    sheet.need(roomToStart(sheet, [block, ...following]));
  }
  switch (block.kind) {
    case "title":
      sheet.flow("HOLDPOINT", { font: "bold", size: 9, colour: COLOURS.muted }, { after: 16 });
      sheet.flow(block.text, { font: "bold", size: 21 });
      return sheet.flow(block.subtitle, { size: 13, colour: COLOURS.muted }, { after: 20 });
    case "section":
      return drawSection(sheet, block);
    case "heading":
      sheet.y += sheet.y === sheet.top ? 0 : 6;
      return sheet.flow(block.text, { font: "bold", size: 10.5 }, { after: 4 });
    case "paragraph":
      return sheet.flow(block.text, block.isNote ? NOTE : {}, { after: 7 });
    case "list":
      block.items.forEach((item) => drawBeside(sheet, "•", item, 12));
      sheet.y += 6;
      return;
    case "facts":
      block.rows.forEach(([name, value]) => drawBeside(sheet, name, value, 80));
      sheet.y += 6;
      return;
    case "code":
      return drawCode(sheet, block.text);
    case "figures":
      return drawFigures(sheet, block);
    case "table":
      return drawTable(sheet, block.columns, block.rows);
    case "chart":
      return drawChart(sheet, block);
    case "finding":
      return drawFinding(sheet, block);
  }
}

function roomToStart(sheet: Sheet, [block, ...following]: Block[]): number {
  if (block?.kind === "section") return 48 + roomToStart(sheet, following);
  if (block?.kind === "heading") return 26 + roomToStart(sheet, following);
  if (block?.kind === "table") return tableStart(sheet, block.columns, block.rows);
  if (block?.kind === "chart") return CHART_HEIGHT + 40;
  if (block?.kind !== "paragraph" && block?.kind !== "code") return 30;
  const own =
    block.kind === "code"
      ? sheet.measure(block.text, sheet.width - 2 * CODE_MARGIN, CODE) + 20
      : sheet.measure(block.text, sheet.width) + 7;
  return Math.min(
    own + (following[0]?.kind === "section" ? 0 : roomToStart(sheet, following)),
    320,
  );
}

function drawSection(sheet: Sheet, { text, source }: Of<"section">): void {
  sheet.y += sheet.y === sheet.top ? 0 : 16;
  sheet.doc.outline.addItem(text);
  if (source) {
    sheet.draw(
      source.replace(/^./, (first) => first.toUpperCase()),
      sheet.left,
      sheet.y + 5,
      sheet.width,
      { ...NOTE, align: "right" },
    );
  }
  sheet.flow(text, { font: "bold", size: 14 }, { after: 2 });
  sheet.rule(sheet.y, COLOURS.ink);
  sheet.y += 9;
}

function drawBeside(sheet: Sheet, name: string, text: string, indent: number): void {
  sheet.need(sheet.measure(text, sheet.width - indent));
  sheet.draw(name, sheet.left, sheet.y, indent, { colour: COLOURS.muted });
  sheet.flow(text, {}, { indent, after: 4 });
}

/** The marks of a wrapped line stand in the margins, where no command's own text can. */
function drawCode(sheet: Sheet, text: string): void {
  const width = sheet.width - 2 * CODE_MARGIN;
  const { lines, lineHeight } = sheet.typeset(text, width, CODE);
  const height = lines.length * lineHeight + 12;
  const mark = { ...CODE, colour: COLOURS.muted };
  sheet.need(height);
  sheet.doc.roundedRect(sheet.left, sheet.y, sheet.width, height, 3).fill(COLOURS.wash);
  sheet.draw(text, sheet.left + CODE_MARGIN, sheet.y + 7, width, CODE);
  lines.forEach(({ isContinued, endsInWord }, position) => {
    const y = sheet.y + 7 + position * lineHeight;
    if (isContinued) sheet.draw("↪", sheet.left + 5, y, CODE_MARGIN, mark);
    if (endsInWord) sheet.draw("↩", sheet.left + CODE_MARGIN + width + 4, y, CODE_MARGIN, mark);
  });
  sheet.y += height + 6;
}

function drawFigures(sheet: Sheet, { items }: Of<"figures">): void {
  const width = (sheet.width + 5) / items.length;
  // With more than five, a label may take a second line.
  const height = items.length > 5 ? 62 : 52;
  items.forEach(({ label, value }, position) => {
    const x = sheet.left + position * width;
    sheet.doc.roundedRect(x, sheet.y, width - 5, height, 3).fill(COLOURS.wash);
    sheet.draw(value, x + 7, sheet.y + 9, width - 14, {
      font: "bold",
      size: value.length > 7 ? 13 : 17,
    });
    sheet.draw(label, x + 7, sheet.y + 34, width - 12, { size: 7.8, colour: COLOURS.muted });
  });
  sheet.y += height + 16;
}

function drawChart(sheet: Sheet, { label, counts, first, last }: Of<"chart">): void {
  const largest = Math.max(1, ...counts);
  const step = sheet.width / counts.length;
  sheet.need(CHART_HEIGHT + 40);
  sheet.flow(`${label}. The tallest bar is ${number(largest)}.`, NOTE);
  const base = sheet.y + CHART_HEIGHT;
  counts.forEach((count, position) => {
    const height = Math.max(0.8, (count / largest) * CHART_HEIGHT);
    if (count > 0) {
      sheet.doc
        .rect(sheet.left + (position + 0.12) * step, base - height, step * 0.76, height)
        .fill(COLOURS.bar);
    }
  });
  sheet.rule(base, COLOURS.ink);
  sheet.draw(first, sheet.left, base + 4, sheet.width, { ...NOTE, size: 7.5 });
  sheet.draw(last, sheet.left, base + 4, sheet.width, { ...NOTE, size: 7.5, align: "right" });
  sheet.y = base + 24;
}

function drawFinding(
  sheet: Sheet,
  { severity, title, code, whatToDo, items, more }: Of<"finding">,
): void {
  const parts = [
    {
      text: `${severity.toUpperCase()} · ${code}`,
      style: { font: "bold", size: 7.5, colour: COLOURS[severity] } as const,
      after: 1,
    },
    { text: title, style: { font: "bold", size: 10 } as const, after: 2 },
    { text: `What to do: ${whatToDo}`, style: { size: 9 }, after: 5 },
    ...items.flatMap(({ time, detail, entries }) => [
      { text: detail, style: { size: 8.5 }, after: 0 },
      {
        text: `${time} · ${entries.length === 1 ? "entry" : "entries"} ${entries.join(", ")}`,
        style: { ...NOTE, size: 7.5 },
        after: 4,
      },
    ]),
    ...(more ? [{ text: more, style: NOTE, after: 4 }] : []),
  ];
  const height = parts.reduce(
    (sum, { text, style, after }) => sum + sheet.measure(text, sheet.width - 11, style) + after,
    0,
  );
  sheet.need(height);
  sheet.doc.rect(sheet.left, sheet.y, 2, height - 5).fill(COLOURS[severity]);
  for (const { text, style, after } of parts) sheet.flow(text, style, { indent: 11, after });
  sheet.y += 10;
}
