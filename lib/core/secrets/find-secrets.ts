// The one finder of secrets. Whatever masks, withholds or counts a secret asks it.
import { certainPlaces, isInert, isVagueName } from "./certain-places";
import { findPlaces } from "./find-places";
import { kindOfName } from "./names";
import type { Place, Reading } from "./place";
import { findRepeats, noteSecrets } from "./repeats";
import { SearchBudget } from "./search-budget";
import { findTokens, tokenName } from "./token-shapes";
import { couldBeSecret, MASK, WELL_FORMED_REFERENCE } from "./values";

/**
 * `strict` masks whatever may be a secret. `decider` is for a person who may decide a pending hold:
 * it masks only a part of that, and shows a value when in doubt, since a mask must never hide what
 * would run.
 */
export type View = "strict" | "decider";

export type SecretSpan = { start: number; end: number; name: string };

/** Sorted, and not overlapping. The strict view also masks whatever is beyond the budget. */
export function findSecrets(
  text: string,
  view: View = "strict",
  reading: Reading = "shell",
  budget = new SearchBudget(),
): SecretSpan[] {
  const searched = text.slice(0, budget.spendOn(text));
  const tokens = findTokens(searched).map(({ start, end }): Place => ({
    start,
    end,
    value: text.slice(start, end),
    kind: "token",
    certain: "no",
  }));
  const all = [...tokens, ...findPlaces(searched, reading)];
  if (view === "decider") return merged(certainPlaces(text, all).flatMap(secretIn));
  const found = merged(all.flatMap(secretIn));
  const known = noteSecrets(new Map(), text, found);
  const rest = { start: searched.length, end: text.length, name: "unsearched text" };
  const unsearched = rest.start < rest.end ? [rest] : [];
  return merged([...found, ...findRepeats(searched, known, reading, found), ...unsearched]);
}

/** A text of unknown origin is taken for a command, since a mask must not hide a part of one. */
export function readingOf(fieldName: string): Reading {
  const mayRun = /^$|command|cmd|script(?!ion)|^(?:run|args|argv|code)$/i.test(fieldName);
  return mayRun ? "shell" : "prose";
}

/** The same for the value of a field, such as `{"api_key": "…"}`, whose name may give it away. */
export function findFieldSecrets(
  name: string,
  value: string,
  view: View = "strict",
  budget?: SearchBudget,
): SecretSpan[] {
  const kind = kindOfName(name);
  const start = /^(?:Bearer|Basic|Token|Bot) /i.exec(value)?.[0].length ?? 0;
  const secret = value.slice(start);
  // No shell reads a field, so only a whole reference says that the secret is elsewhere.
  const isLiteral = !WELL_FORMED_REFERENCE.test(secret);
  const isSecret = kind !== undefined && couldBeSecret(secret, kind, isLiteral);
  const isCertain = isSecret && isInert(secret, kind) && !isVagueName(name, secret);
  const isMaskedWhole = view === "strict" ? isSecret : isCertain;
  if (!isMaskedWhole) return findSecrets(value, view, readingOf(name), budget);
  return [{ start, end: value.length, name: tokenName(secret) ?? kind ?? "secret" }];
}

/** For text that is stored or sent masked, and so can never be revealed. */
export function maskText(text: string, secrets: SecretSpan[] = findSecrets(text)): string {
  let masked = "";
  let position = 0;
  for (const { start, end } of secrets) {
    masked += text.slice(position, start) + MASK;
    position = end;
  }
  return masked + text.slice(position);
}

/** Joins spans that overlap, under the name of the first. */
export function merged(spans: SecretSpan[]): SecretSpan[] {
  const joined: SecretSpan[] = [];
  for (const span of spans.toSorted((one, other) => one.start - other.start)) {
    const last = joined.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  return joined;
}

function secretIn({ start, end, value, kind, isLiteral }: Place): SecretSpan[] {
  // What a substitution runs is part of the command, and is searched in its own right.
  const isComputed = !isLiteral && /\$\(|`.*`/.test(value);
  if (end <= start || isComputed || !couldBeSecret(value, kind, isLiteral)) return [];
  return [{ start, end, name: tokenName(value) ?? kind }];
}
