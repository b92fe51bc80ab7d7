import type { HiddenSpan, TextKind } from "./hidden-characters";

/** Runs of white space long enough to push what follows out of sight. */
export function findPadding(text: string, kind: TextKind): HiddenSpan[] {
  const spans: HiddenSpan[] = [];
  for (const { 0: run, index } of text.matchAll(WHITE_SPACE[kind])) {
    if (run.length < 4) continue;
    const lines = run.split("\n");
    const blankLines = lines.length - 2;
    const folds = blankLines > MOST_BLANK_LINES;
    let start = index;
    lines.forEach((line, number) => {
      const isFolded = folds && number > 0 && number <= blankLines;
      const isIndentation = number > 0 || index === 0;
      if (!isFolded && columns(line) > (isIndentation ? WIDEST_INDENTATION : WIDEST_GAP)) {
        spans.push(gapSpan(line, start));
      }
      start += line.length + 1;
    });
    if (!folds) continue;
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

function columns(gap: string): number {
  let width = 0;
  for (const character of gap) width += character === " " ? 1 : character === "\t" ? 8 : 2;
  return width;
}

function gapSpan(gap: string, start: number): HiddenSpan {
  const what = !gap.includes("\t") ? "spaces" : /[^\t]/.test(gap) ? "spaces and tabs" : "tabs";
  const label = `${gap.length} ${what}`;
  return { start, end: start + gap.length, label, name: `${label} of padding` };
}
