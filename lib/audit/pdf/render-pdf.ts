import { buffer } from "node:stream/consumers";
import { setImmediate as yieldToRequests } from "node:timers/promises";
import type { Block } from "@/lib/audit/present/blocks";
import { drawBlock } from "./draw-blocks";
import { COLOURS, Sheet } from "./sheet";

const FOOTER = { size: 7.5, colour: COLOURS.muted };
const MARKS_NOTE =
  "⟦ ⟧ marks a masked secret, an invisible character, or the code points of text that this " +
  "PDF cannot draw faithfully. The bundle's data files have that text.";

export async function renderPdf(
  blocks: Block[],
  { footer, date }: { footer: string; date: Date },
): Promise<Uint8Array> {
  const period = blocks.find((block) => block.kind === "title")?.subtitle ?? "";
  const sheet = new Sheet({
    Title: `Holdpoint attestation, ${period}`,
    Creator: "Holdpoint",
    CreationDate: date,
  });
  const { doc } = sheet;
  const firstSection = blocks.findIndex((block) => block.kind === "section");
  for (const [position, block] of blocks.entries()) {
    // The summary has the first page to itself. If it runs over, the rest shares the second.
    if (position === firstSection && doc.bufferedPageRange().count === 1) sheet.need(Infinity);
    drawBlock(sheet, block, blocks.slice(position + 1, position + 6));
    await yieldToRequests();
  }
  const pages = doc.bufferedPageRange().count;
  const markedPages = new Set(sheet.markedPages);
  for (let page = 0; page < pages; page += 1) {
    doc.switchToPage(page);
    if (markedPages.has(page)) {
      sheet.draw(MARKS_NOTE, sheet.left, sheet.bottom + 10, sheet.width, { ...FOOTER, size: 6.6 });
    }
    sheet.draw(`${footer} · ${period}`, sheet.left, sheet.bottom + 24, sheet.width - 70, FOOTER);
    sheet.draw(`Page ${page + 1} of ${pages}`, sheet.left, sheet.bottom + 24, sheet.width, {
      ...FOOTER,
      align: "right",
    });
  }
  doc.end();
  return buffer(doc);
}
