import { describeCharacter } from "./character-names";
import { findLookAlikes } from "./look-alikes";
import { findPadding } from "./padding";
import { belongsToWriting } from "./writing-systems";

export type TextKind = "code" | "prose";
export type HiddenSpan = { start: number; end: number; label: string; name: string };

/** What a reader would not see, or would see wrongly. Sorted and not overlapping. */
export function findHiddenCharacters(text: string, kind: TextKind): HiddenSpan[] {
  return [
    ...mergeMixedRuns(text, findInvisible(text, kind)),
    ...findStackedMarks(text),
    ...findPadding(text, kind),
    ...findLookAlikes(text),
  ].sort((a, b) => a.start - b.start);
}

const INVISIBLE = String.raw`\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u2800\uFFF9-\uFFFC`;
// The flags of England, Scotland and Wales are the only honest use of tag characters.
const TAG_FLAG = ["gbeng", "gbsct", "gbwls"].map(tagFlag).join("|");
const SUSPECTS: Record<TextKind, RegExp> = {
  prose: new RegExp(String.raw`(${TAG_FLAG})|(?![\n\t])[${INVISIBLE}]`, "gu"),
  // A command could pass a file name off as a mark by holding the marks' own brackets.
  code: new RegExp(String.raw`(${TAG_FLAG})|(?![\n\t ])[${INVISIBLE}\p{Zs}⟦⟧]`, "gu"),
};
// Pointed Hebrew and Tibetan put up to five marks on a letter.
const PILE = /[^\P{M}\p{Mc}\p{Default_Ignorable_Code_Point}]+/gu;
const MOST_MARKS_ON_A_LETTER = 5;
const MOST_MARKS_IN_A_ROW = 8;

function tagFlag(region: string): string {
  return String.fromCodePoint(
    0x1f3f4,
    ...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)),
    0xe007f,
  );
}

function findInvisible(text: string, kind: TextKind): HiddenSpan[] {
  const spans: HiddenSpan[] = [];
  const suspects = SUSPECTS[kind];
  suspects.lastIndex = 0;
  for (let match = suspects.exec(text); match; match = suspects.exec(text)) {
    const [character, flag] = match;
    const start = match.index;
    if (flag || belongsToWriting(text, start, character, kind)) continue;
    const codePoint = character.codePointAt(0) ?? 0;
    let end = start;
    while (text.codePointAt(end) === codePoint) end += character.length;
    suspects.lastIndex = end;
    const count = (end - start) / character.length;
    const { label, name } = describeCharacter(codePoint);
    spans.push(
      count === 1
        ? { start, end, label, name }
        : { start, end, label: `${label} ×${count}`, name: `${name}, ${count} times` },
    );
  }
  return spans;
}

/**
 * A message spelled in invisible characters becomes one mark, or its marks would be the padding.
 */
function mergeMixedRuns(text: string, spans: HiddenSpan[]): HiddenSpan[] {
  const merged: HiddenSpan[] = [];
  let runStart = 0;
  spans.forEach((last, index) => {
    if (spans[index + 1]?.start === last.end) return;
    const run = spans.slice(runStart, index + 1);
    runStart = index + 1;
    const first = run[0] ?? last;
    if (run.length <= MOST_MARKS_IN_A_ROW) {
      merged.push(...run);
      return;
    }
    const count = [...text.slice(first.start, last.end)].length;
    const name = `${count} hidden characters of several kinds, starting with: ${first.name}`;
    merged.push({ start: first.start, end: last.end, label: `${count} hidden characters`, name });
  });
  return merged;
}

function findStackedMarks(text: string): HiddenSpan[] {
  const spans: HiddenSpan[] = [];
  for (const { 0: pile, index: start } of text.matchAll(PILE)) {
    const count = [...pile].length;
    if (count <= MOST_MARKS_ON_A_LETTER) continue;
    spans.push({
      start,
      end: start + pile.length,
      label: `${count} combining marks`,
      name: "a pile of accents that can cover nearby text",
    });
  }
  return spans;
}
