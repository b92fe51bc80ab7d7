import type { Block } from "./blocks";

/** The report as lines of text, for the verifier to show. */
export function plainText(blocks: Block[]): string[] {
  return blocks.flatMap((block) => [...linesOf(block), ""]).slice(0, -1);
}

function linesOf(block: Block): string[] {
  switch (block.kind) {
    case "title":
      return [`# ${block.text}`, block.subtitle];
    case "section":
      return [block.source ? `## ${block.text} (${block.source})` : `## ${block.text}`];
    case "heading":
      return [`### ${block.text}`];
    case "paragraph":
      return [block.text];
    case "list":
      return block.items.map((item) => `- ${item}`);
    case "code":
      return block.text.split("\n").map((line) => `    ${line}`);
    case "figures":
      return block.items.map(({ label, value }) => `${label}: ${value}`);
    case "facts":
      return block.rows.map(([name, value]) => `${name}: ${value}`);
    case "chart":
      return [`${block.label}: ${block.counts.join(", ")}`];
    case "table":
      return tableLines(block);
    case "finding":
      return [
        `### ${block.title} (${block.severity})`,
        `What to do: ${block.whatToDo}`,
        ...block.items.map(({ id, time, detail }) => `- ${id}, ${time}: ${detail}`),
        ...(block.more ? [block.more] : []),
      ];
  }
}

function tableLines({ columns, rows }: Extract<Block, { kind: "table" }>): string[] {
  const lineOf = (cells: string[]): string =>
    cells
      .filter((_cell, position) => columns[position]?.look !== "bar")
      .map((cell) => cell.replaceAll("\n", " ").replaceAll("|", "\\|"))
      .join(" | ");
  return [columns.map(({ name }) => name), ...rows].map(lineOf);
}
