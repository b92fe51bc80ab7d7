// The one finder of secrets. Whatever masks, withholds or counts a secret asks it.
import { certainPlaces, isInert, isVagueName } from "./certain-places";
import { findPlaces } from "./find-places";
import { kindOfName } from "./names";
import type { Place } from "./place";
import { findTokens, tokenName } from "./token-shapes";
import { couldBeSecret, MASK } from "./values";

/**
 * `strict` masks whatever may be a secret. `decider` is for a person who may decide a pending hold:
 * it masks only a part of that, and shows a value when in doubt, since a mask must never hide what
 * would run.
 */
export type View = "strict" | "decider";

export type SecretSpan = { start: number; end: number; name: string };

/** Sorted, and not overlapping. */
export function findSecrets(text: string, view: View = "strict"): SecretSpan[] {
  const tokens = findTokens(text).map(({ start, end }): Place => ({
    start,
    end,
    value: text.slice(start, end),
    kind: "token",
    certain: "no",
  }));
  const all = [...tokens, ...findPlaces(text)];
  const masked = view === "strict" ? all : certainPlaces(text, all);
  return merged(masked.flatMap(secretIn));
}

/** The same for the value of a field, such as `{"api_key": "…"}`, whose name may give it away. */
export function findFieldSecrets(name: string, value: string, view: View = "strict"): SecretSpan[] {
  const kind = kindOfName(name);
  const start = /^(?:Bearer|Basic|Token|Bot) /i.exec(value)?.[0].length ?? 0;
  const secret = value.slice(start);
  const isSecret = kind !== undefined && couldBeSecret(secret, kind);
  const isCertain = isSecret && isInert(secret, kind) && !isVagueName(name, secret);
  if (view === "strict" ? !isSecret : !isCertain) return findSecrets(value, view);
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

function secretIn({ start, end, value, kind }: Place): SecretSpan[] {
  // What a substitution runs is part of the command, and is searched in its own right.
  const isComputed = /\$\(|`.*`/.test(value);
  if (end <= start || isComputed || !couldBeSecret(value, kind)) return [];
  return [{ start, end, name: tokenName(value) ?? kind }];
}
