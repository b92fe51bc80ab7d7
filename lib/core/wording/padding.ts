import type { HiddenSpan, TextKind } from "./hidden-characters";

/** Runs of white space long enough to push what follows out of sight. */
export function findPadding(text: string, kind: TextKind): HiddenSpan[] {
  const spans: HiddenSpan[] = [];
  for (const { 0: run, index } of text.matchAll(WHITE_SPACE[kind])) {
    if (run.length < 4) continue;
    const lines = run.split("\n");
    const blankLines = lines.length - 2;
    const collapses = blankLines > MOST_BLANK_LINES;
    let start = index;
    lines.forEach((line, number) => {
      const isCollapsed = collapses && number > 0 && number <= blankLines;
      const isIndentation = number > 0 || index === 0;
      if (!isCollapsed && columns(line) > (isIndentation ? WIDEST_INDENTATION : WIDEST_GAP)) {
        spans.push(gapSpan(line, start));
      }
      start += line.length + 1;
    });
    if (!collapses) continue;
    // A line break stays on either side, so two commands never read as one.
    const label = `${blankLines} blank lines`;
    spans.push({
      start: index + run.indexOf("\n") + 1,
      end: index + run.lastIndexOf("\n"),
      label,
      name: `${label} of padding`,
    });
  }
  return spans;
}

// In code each unusual space has a mark of its own.
const WHITE_SPACE: Record<TextKind, RegExp> = { code: /[ \t\n]+/g, prose: /[\p{Zs}\t\n]+/gu };
const MOST_BLANK_LINES = 5;
const WIDEST_GAP = 39;
const WIDEST_INDENTATION = 80;
const WIDTHS: Record<string, number> = { " ": 1, "\t": 8 };
const WIDEST_SPACE = 2;

function columns(gap: string): number {
  let width = 0;
  for (const character of gap) width += WIDTHS[character] ?? WIDEST_SPACE;
  return width;
}

function kindOfGap(gap: string): string {
  if (!gap.includes("\t")) return "spaces";
  return /[^\t]/.test(gap) ? "spaces and tabs" : "tabs";
}

function gapSpan(gap: string, start: number): HiddenSpan {
  const label = `${gap.length} ${kindOfGap(gap)}`;
  return { start, end: start + gap.length, label, name: `${label} of padding` };
}
