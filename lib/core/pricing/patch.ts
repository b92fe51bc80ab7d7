// The patch format that starts with `*** Begin Patch`, which several agents take as a tool's
// argument, and Codex also as the input of a command.
import type { Revision } from "./paths/skill-files";

/** A change to one file's text, or the words of a command that deletes or moves a file. */
export type PatchStep = Writing | { words: string[] };

interface Writing {
  access: "write" | "edit";
  path: string;
  revisions: Revision[];
}

interface Section {
  change: string;
  path: string;
  /** Where its lines start among those of the patch. */
  start: number;
  /** Within a hunk, an indented header is only a line of the file. Elsewhere agents obey it. */
  isIndented: boolean;
}

/** Rust's `trim` also takes U+0085, which JavaScript's leaves. */
const HEADER = /^([\s\x85]*)\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

/** Empty if the text names no file. */
export function patchSteps(text: string): PatchStep[] {
  const lines = text.split(/\r?\n/);
  const sections = lines.flatMap((line, at): Section[] => {
    const [, indent, change = "", path = ""] = HEADER.exec(line) ?? [];
    return change ? [{ change, path: trimmed(path), start: at + 1, isIndented: !!indent }] : [];
  });
  return sections.flatMap(({ change, path, start }, at): PatchStep[] => {
    if (change === "Delete File") return [{ words: ["rm", "--", path] }];
    const next = sections[at + 1];
    if (change === "Update File" && next?.change === "Move to" && next.start === start + 1) {
      return [];
    }
    // With no revisions, the text counts as unseen. That is safe where its end is in doubt.
    const body = next?.isIndented ? null : lines.slice(start, next && next.start - 1);
    if (change === "Add File") {
      const revisions = body ? [{ before: null, after: textOf(body, "+") }] : [];
      return [{ access: "write", path, revisions }];
    }
    if (change === "Update File") return [{ access: "edit", path, revisions: hunksOf(body ?? []) }];
    const source = sections[at - 1]?.path ?? path;
    return [{ words: ["mv", "--", source, path] }, { access: "write", path, revisions: [] }];
  });
}

function trimmed(path: string): string {
  const isText = (sign: string): boolean => !/[\s\x85]/.test(sign);
  const signs = path.split("");
  return path.slice(Math.max(0, signs.findIndex(isText)), signs.findLastIndex(isText) + 1);
}

function hunksOf(body: string[]): Revision[] {
  const hunks: string[][] = [[]];
  for (const line of body) {
    if (line.startsWith("@@")) hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks
    .map((hunk) => ({ before: textOf(hunk, " -"), after: textOf(hunk, " +") }))
    .filter(({ before, after }) => before !== after);
}

/** The lines that start with one of these marks, without it. An empty line is one of context. */
function textOf(lines: string[], marks: string): string {
  return lines
    .filter((line) => marks.includes(line[0] ?? " "))
    .map((line) => line.slice(1))
    .join("\n");
}
