import canonicalize from "canonicalize";
import { ZodError } from "zod";
import type { Logged } from "@/lib/audit/report/version";
import { type Bytes, toHex } from "@/lib/core/base/bytes";
import { parseTime } from "@/lib/core/base/time";
import { leafHash } from "@/lib/core/crypto/merkle-tree";
import { entryLink, entryTime } from "@/lib/core/protocol/bundle";
import { type Entry, readEntryValue } from "@/lib/core/protocol/entries";
import { parseJson } from "./read-text";
import { Failed, type Where } from "./verdict";

export interface ReadLine extends Logged {
  /** If `entry` is null, this says what in it is unknown. */
  unknown: string | null;
  /** It has a field that `entry` leaves out. */
  hasUnknownField: boolean;
}

/**
 * Only canonical JSON is taken, since a line with a repeated key could read differently in another
 * program.
 */
export function readLogged(
  line: string,
  what: string,
  where: Where,
): { logged: ReadLine; prev: string; leaf: Bytes } {
  const value = parseJson(line, what, where);
  const link = entryLink.safeParse(value).data;
  const content = link && hasSoundTimes(link) ? readContent(value, link.v) : null;
  const isWhollyKnown = content?.entry ? isCanonical(line, content.entry) : false;
  if (!link || !content || !(isWhollyKnown || isCanonical(line, value))) {
    throw new Failed(`${what} is not an entry in canonical form.`, where);
  }
  const { index, time, type, prev } = link;
  const leaf = leafHash(line);
  const hasUnknownField = content.entry !== null && !isWhollyKnown;
  const logged = { index, time, type, line, hash: toHex(leaf), ...content, hasUnknownField };
  return { logged, prev, leaf };
}

/**
 * Returns null for an entry that no release could have written. A later one may add a type or a
 * value, but never drops a field or changes its JSON type.
 */
function readContent(
  value: unknown,
  version: number,
): { entry: Entry | null; unknown: string | null } | null {
  if (version > 1) return { entry: null, unknown: `the format version ${version}` };
  try {
    const { frame, entry } = readEntryValue(value);
    return { entry, unknown: entry ? null : `the type ${frame.type}` };
  } catch (error) {
    if (!(error instanceof ZodError)) throw error;
    const [first] = error.issues;
    if (!first || !error.issues.every(isNewValue)) return null;
    return { entry: null, unknown: `a value in ${first.path.join(".")}` };
  }
}

function isNewValue(issue: ZodError["issues"][number]): boolean {
  if (issue.code === "unrecognized_keys") return true;
  return issue.code === "invalid_value" && typeof issue.input === typeof issue.values[0];
}

function hasSoundTimes({ time, clock }: { time: string; clock?: string }): boolean {
  return isEntryTime(time) && (clock === undefined || (isEntryTime(clock) && clock < time));
}

function isEntryTime(time: string): boolean {
  return entryTime.safeParse(time).success && parseTime(time) !== null;
}

export function isCanonical(line: string, value: unknown): boolean {
  try {
    return canonicalize(value) === line;
  } catch {
    // A lone surrogate, or a number out of range, has no canonical form.
    return false;
  }
}

/** What a verdict must add for an entry with `hasUnknownField`. */
export function unknownFieldLimit(index: number): string {
  return (
    `What a field of entry ${index} means. It is signed, but this verifier does not know it. ` +
    "Use a newer verifier to have it read."
  );
}
