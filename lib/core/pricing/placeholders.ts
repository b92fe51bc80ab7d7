// Words are plain strings, in which Unicode non-characters stand for the parts that are known only
// when the command runs.

/** Any text at all. */
export const UNKNOWN = "\uFDD0";
/** Text that holds credentials: a key file, or the whole environment. */
export const SECRET = "\uFDD1";
/** The value of a variable that is named like a credential. */
export const TOKEN = "\uFDD2";
/** Some names below a folder, as `find` lists them. It cannot climb out of that folder. */
export const SOME_NAMES = "\uFDD3";

/** Stands for whatever `mktemp` makes, which holds nothing that was there before the command. */
export const FRESH_FOLDER = "/tmp/tmp.XXXXXXXXXX";
/** Stands for what `date` prints. A file named with it is taken to be new. */
export const TIMESTAMP = "00000000T0";
/**
 * Stands for a list of processes. What it was searched for follows, so that `kill $(pgrep
 * postgres)` is seen for what it is.
 */
export const PROCESSES = `${UNKNOWN}processes:`;

/** Whether a part of the text could be anything. `SOME_NAMES` is too narrow to count. */
export function isComputed(text: string): boolean {
  return /[\uFDD0-\uFDD2]/.test(text);
}

/** Whether even the first character is unknown, so that no known start limits what it is. */
export function startsComputed(text: string): boolean {
  return isComputed(text.slice(0, 1));
}

export function hasCredential(text: string): boolean {
  return text.includes(SECRET) || text.includes(TOKEN);
}

/** Stands for unknown text that was made from `source`. What is made from a secret stays one. */
export function derivedFrom(source: string): string {
  return source.includes(SECRET) ? SECRET : UNKNOWN;
}

export function hasPlaceholder(text: string): boolean {
  return /[\uFDD0-\uFDD3]/.test(text);
}

export function placeholdersAsWildcards(text: string): string {
  return text.replace(/[\uFDD0-\uFDD3]/g, "*");
}
