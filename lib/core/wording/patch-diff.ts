// A patch that starts with `*** Begin Patch`, as the files that it changes.
import type { Field } from "@/lib/core/protocol/inbox-api";
import { type DiffLine, linesOf, MOST_LINES } from "./edit-diff";
import { type Segment, segmentsToText } from "./segments";

type Line = Segment[];

export interface PatchedFile {
  change: "Add" | "Update" | "Delete";
  path: Line;
  movedTo: Line | null;
  lines: DiffLine[];
}

export interface Patch {
  field: Field;
  files: PatchedFile[];
}

const CHANGES = ["Add", "Update", "Delete"] as const;
const SIGNS = [
  ["+", "added"],
  ["-", "removed"],
  [" ", "kept"],
] as const;

/**
 * Agents differ in what they make of an untidy patch, so only a tidy one is found here. Any other
 * is shown as it was sent.
 */
export function findPatch(fields: Field[]): Patch | null {
  const field = fields.find(({ name }) => name === "patch");
  const lines = (field && linesOf(field.value)) ?? [];
  if (lines.at(-1)?.length === 0) lines.pop();
  const [first, last] = [lines.shift(), lines.pop()];
  const isFramed = is(first, "*** Begin Patch") && is(last, "*** End Patch");
  if (!field || !isFramed || lines.length > MOST_LINES) return null;

  const files: PatchedFile[] = [];
  for (const line of lines) {
    const file = files.at(-1);
    const next = fileStartedBy(line);
    if (next) files.push(next);
    else if (!file || !addLine(file, line)) return null;
  }
  return files.length > 0 ? { field, files } : null;
}

function fileStartedBy(line: Line): PatchedFile | null {
  for (const change of CHANGES) {
    const path = after(`*** ${change} File: `, line);
    if (path) return { change, path, movedTo: null, lines: [] };
  }
  return null;
}

/** Returns whether the line belongs there. */
function addLine(file: PatchedFile, line: Line): boolean {
  const movedTo = after("*** Move to: ", line);
  if (movedTo && file.change === "Update" && !file.movedTo && file.lines.length === 0) {
    file.movedTo = movedTo;
    return true;
  }
  const shown = diffLineOf(line);
  const fits = file.change === "Update" || (file.change === "Add" && shown?.change === "added");
  if (!shown || !fits) return false;
  // A bare `@@` only parts two hunks.
  if (file.lines.length > 0 || !is(line, "@@")) file.lines.push(shown);
  return true;
}

function diffLineOf(line: Line): DiffLine | null {
  if (line.length === 0) return { change: "kept", segments: [] };
  if (after("@@", line) || is(line, "*** End of File")) return { change: "place", segments: line };
  for (const [sign, change] of SIGNS) {
    const segments = after(sign, line);
    if (!segments) continue;
    // An agent may obey an indented header.
    return change === "kept" && segmentsToText(line).includes("*** ") ? null : { change, segments };
  }
  return null;
}

function is(line: Line | undefined, text: string): boolean {
  return line !== undefined && after(text, line)?.length === 0;
}

/** The rest of a line that starts so. */
function after(start: string, [first, ...rest]: Line): Line | null {
  if (first?.kind !== "text" || !first.text.startsWith(start)) return null;
  const text = first.text.slice(start.length);
  return text === "" ? rest : [{ kind: "text", text }, ...rest];
}
