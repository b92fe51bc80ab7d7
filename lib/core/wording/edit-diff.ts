import type { Field } from "@/lib/core/protocol/inbox-api";
import { type Segment, segmentsToText } from "./segments";

interface DiffLine {
  change: "kept" | "removed" | "added";
  segments: Segment[];
}

export interface Edit {
  old: Field;
  new: Field;
  lines: DiffLine[];
}

const OLD_TEXT = /(?<=^|\.)old(?=(_str|_string|_text|Text)$)/;
const SHOWN_AS_JSON = /^(true|false|null|\{\}|\[.*\]|-?[\d.]+([eE][+-]?\d+)?|".*")$/;
/** Comparing and drawing more would stall the page. */
const MOST_LINES = 2000;

/**
 * The arguments that replace one text with another, each pair with every line of both. What is not
 * found here is shown as it was sent.
 */
export function findEdits(fields: Field[]): Edit[] {
  const byName = new Map(fields.map((field) => [field.name, field]));
  const pairs = fields.flatMap((old) => {
    const replacement = OLD_TEXT.test(old.name)
      ? byName.get(old.name.replace(OLD_TEXT, "new"))
      : undefined;
    const [before, after] = replacement ? [linesOf(old.value), linesOf(replacement.value)] : [];
    return replacement && before && after ? [{ old, new: replacement, before, after }] : [];
  });
  if (
    pairs.reduce((lines, { before, after }) => lines + before.length + after.length, 0) > MOST_LINES
  ) {
    return [];
  }
  return pairs.map(({ before, after, ...texts }) => ({
    ...texts,
    lines: diffLines(before, after),
  }));
}

/** Null for a value that is shown as JSON, whose quotes and escapes are no part of the text. */
function linesOf(value: Segment[]): Segment[][] | null {
  const shown = segmentsToText(value);
  if (shown === '""') return [];
  if (SHOWN_AS_JSON.test(shown)) return null;
  const lines: Segment[][] = [[]];
  for (const segment of value) {
    const [first, ...rest] =
      segment.kind === "text"
        ? segment.text
            .split("\n")
            .map((part): Segment[] => (part ? [{ kind: "text", text: part }] : []))
        : [[segment]];
    lines.at(-1)?.push(...(first ?? []));
    for (const line of rest) lines.push(line);
  }
  return lines;
}

/**
 * Null if there is a mark in it. Two marks that read alike may stand for different text, so such a
 * line is never called unchanged.
 */
function textOf(segments: Segment[]): string | null {
  return segments.every((segment) => segment.kind === "text")
    ? segments.map(({ text }) => text).join("")
    : null;
}

function diffLines(before: Segment[][], after: Segment[][]): DiffLine[] {
  const [olds, news] = [before.map(textOf), after.map(textOf)];
  const isSame = (old: number, next: number): boolean =>
    typeof olds[old] === "string" && olds[old] === news[next];
  const width = after.length + 1;
  // How many lines the two texts can still have in common, from each pair of places on.
  const common = new Uint16Array((before.length + 1) * width);
  const commonFrom = (old: number, next: number): number => common[old * width + next] ?? 0;
  for (let old = before.length - 1; old >= 0; old -= 1) {
    for (let next = after.length - 1; next >= 0; next -= 1) {
      common[old * width + next] = isSame(old, next)
        ? commonFrom(old + 1, next + 1) + 1
        : Math.max(commonFrom(old + 1, next), commonFrom(old, next + 1));
    }
  }
  const lines: DiffLine[] = [];
  for (let [old, next] = [0, 0]; old < before.length || next < after.length;) {
    const isRemoved =
      next === after.length ||
      (old < before.length && commonFrom(old + 1, next) >= commonFrom(old, next + 1));
    const change = isSame(old, next) ? "kept" : isRemoved ? "removed" : "added";
    lines.push({ change, segments: (change === "added" ? after[next] : before[old]) ?? [] });
    if (change !== "added") old += 1;
    if (change !== "removed") next += 1;
  }
  return lines;
}
