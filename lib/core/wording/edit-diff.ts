import { diffArrays } from "diff";
import type { Field } from "@/lib/core/protocol/inbox-api";
import { type Segment, segmentsToText } from "./segments";

export interface DiffLine {
  /** A `place` says where in its file the next lines are. */
  change: "kept" | "removed" | "added" | "place";
  segments: Segment[];
}

export interface Edit {
  old: Field;
  new: Field;
  lines: DiffLine[];
}

const OLD_TEXT = /(?<=^|\.)old(?=(_str|_string|_text|String|Text)$)/;
const SHOWN_AS_JSON = /^(true|false|null|\{\}|\[.*\]|-?[\d.]+([eE][+-]?\d+)?|".*")$/;
/**
 * For all of an action's edits together. Comparing takes time by the square of this at worst, and
 * drawing more would stall the page.
 */
export const MOST_LINES = 2000;

/**
 * The arguments that replace one text with another, each pair with every line of both. What is not
 * found here is shown as it was sent.
 */
export function findEdits(fields: Field[]): Edit[] {
  const byName = new Map(fields.map((field) => [field.name, field]));
  const pairs = fields.flatMap((old) => {
    if (!OLD_TEXT.test(old.name)) return [];
    const replacement = byName.get(old.name.replace(OLD_TEXT, "new"));
    if (!replacement) return [];
    const before = linesOf(old.value);
    const after = linesOf(replacement.value);
    return before && after ? [{ old, new: replacement, before, after }] : [];
  });
  const lineCount = pairs.reduce((sum, { before, after }) => sum + before.length + after.length, 0);
  if (lineCount > MOST_LINES) return [];
  return pairs.map(({ before, after, ...texts }) => ({
    ...texts,
    lines: diffLines(before, after),
  }));
}

/** Null for a value that is shown as JSON, whose quotes and escapes are no part of the text. */
export function linesOf(value: Segment[]): Segment[][] | null {
  const shown = segmentsToText(value);
  if (shown === '""') return [];
  if (SHOWN_AS_JSON.test(shown)) return null;
  const lines: Segment[][] = [[]];
  for (const segment of value) {
    if (segment.kind !== "text") {
      lines.at(-1)?.push(segment);
      continue;
    }
    for (const [position, text] of segment.text.split("\n").entries()) {
      if (position > 0) lines.push([]);
      if (text !== "") lines.at(-1)?.push({ kind: "text", text });
    }
  }
  return lines;
}

/**
 * What a line is compared by. Two masks that read alike may stand for different text, so a line
 * with a mask or a hidden character is compared by identity, and is never called unchanged.
 */
function keyOf(line: Segment[]): string | Segment[] {
  return line.every(({ kind }) => kind === "text") ? segmentsToText(line) : line;
}

function diffLines(before: Segment[][], after: Segment[][]): DiffLine[] {
  return diffArrays(before.map(keyOf), after.map(keyOf)).flatMap((run) =>
    run.value.map((key) => ({ change: changeOf(run), segments: lineOf(key) })),
  );
}

function changeOf({ added, removed }: { added: boolean; removed: boolean }): DiffLine["change"] {
  if (added) return "added";
  return removed ? "removed" : "kept";
}

function lineOf(key: string | Segment[]): Segment[] {
  if (typeof key !== "string") return key;
  return key === "" ? [] : [{ kind: "text", text: key }];
}
