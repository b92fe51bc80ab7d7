/*
 * JSON as the gates' clients write it. They are Python programs, whose `json.dumps(sort_keys=True)`
 * differs from RFC 8785: keys sort by code point, and numbers keep their spelling.
 *
 * The spelling matters twice. Hashes and signatures cover it, and a reviewer must see the account
 * 12345678901234567890 and not the nearest double.
 */

/** A number that would change if it passed through a JavaScript `number`. */
export class ExactNumber {
  constructor(readonly text: string) {}
}

export type ExactJson = null | boolean | number | string | ExactNumber | ExactJson[] | ExactObject;
export type ExactObject = { [key: string]: ExactJson };

const PLAIN_TEXT = /^[ !#-[\]-~]*$/;
const KEY_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|-?\d[\d.eE+-]*/g;

/** For text that `JSON.parse` accepts. */
export function parseExact(text: string): ExactJson {
  const marked = text.replace(KEY_STRING_OR_NUMBER, mark);
  return JSON.parse(marked, marked.length === text.length ? undefined : unmark) as ExactJson;
}

/**
 * A number travels through `JSON.parse` as a string behind U+0000. A string that starts with one
 * gets a second.
 */
function mark(token: string): string {
  if (!token.startsWith('"')) return String(Number(token)) === token ? token : `"\\u0000${token}"`;
  return token.startsWith('"\\u0000') && !token.endsWith(":") ? `"\\u0000${token.slice(1)}` : token;
}

function unmark(_key: string, value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith("\0")) return value;
  return value.startsWith("\0\0") ? value.slice(1) : new ExactNumber(value.slice(1));
}

/** Sorted keys, no spaces, and non-ASCII left as it is: the form in which a batch is signed. */
export function compactJson(value: ExactJson): string {
  if (typeof value === "string" && PLAIN_TEXT.test(value)) return `"${value}"`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof ExactNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(compactJson).join(",")}]`;
  let members = "";
  for (const key of Object.keys(value).sort(compareCodePoints)) {
    members += `${members && ","}${compactJson(key)}:${compactJson(value[key] as ExactJson)}`;
  }
  return `{${members}}`;
}

/**
 * The same with everything outside printable ASCII escaped: the form in which an envelope is
 * hashed.
 */
export function asciiJson(value: ExactJson): string {
  return compactJson(value).replace(
    /[^\x20-\x7e]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function isExactObject(value: ExactJson | undefined): value is ExactObject {
  return (
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof ExactNumber)
  );
}

function compareCodePoints(a: string, b: string): number {
  let position = 0;
  while (position < a.length && a.charCodeAt(position) === b.charCodeAt(position)) position += 1;
  return (a.codePointAt(position) ?? -1) - (b.codePointAt(position) ?? -1);
}
