// Further copies of a secret, which nothing around them gives away.
import type { SecretSpan } from "./find-secrets";
import type { Reading } from "./place";
import { ShellLayout } from "./shell-layout";
import { isName, looksMadeUp } from "./values";

/** What to call each secret, by its value. */
export type Known = Map<string, string>;

const MOST_KNOWN = 64;
/** As programs, hosts and files are called: `python3`, `sha256sum`, `db1.example`, `~/old2`. */
const PLAIN_NAME = /^(?:[a-z]+\d+[a-z]*|[a-z\d]+(?:[-_.:/]+[a-z\d]+)+|[-~./].*)$/;

export function noteSecrets(known: Known, text: string, secrets: SecretSpan[]): Known {
  for (const { start, end, name } of secrets) {
    if (known.size === MOST_KNOWN) break;
    const secret = text.slice(start, end);
    if (!known.has(secret) && looksMadeUp(secret)) known.set(secret, name);
  }
  return known;
}

/**
 * The copies beyond those `found`. Anyone can call a word a password, so in a command no copy is
 * masked that could be its program or its target.
 */
export function findRepeats(
  text: string,
  known: Known,
  reading: Reading,
  found: SecretSpan[],
): SecretSpan[] {
  if (known.size === 0 || found.some(({ start, end }) => end - start === text.length)) return [];
  const present = [...known].filter(([secret]) => text.includes(secret));
  if (present.length === 0) return [];
  const ends = new Map(found.map(({ start, end }) => [start, end]));
  const copies = present
    .filter(([secret]) => reading === "prose" || !(PLAIN_NAME.test(secret) || isName(secret)))
    .flatMap(([secret, name]) => occurrences(text, secret, name))
    .filter(({ start, end }) => (ends.get(start) ?? 0) < end);
  if (reading === "prose" || copies.length === 0) return copies;
  const layout = new ShellLayout(text);
  return copies.filter(({ start, end }) => !layout.mayAct(start, end));
}

export function occurrences(text: string, secret: string, name: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  let start = text.indexOf(secret);
  while (start >= 0) {
    spans.push({ start, end: start + secret.length, name });
    start = text.indexOf(secret, start + secret.length);
  }
  return spans;
}
