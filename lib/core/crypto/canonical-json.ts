import canonicalize from "canonicalize";

const PLAIN_TEXT = /^[ !#-[\]-~]*$/;

/**
 * RFC 8785. It is the library's output, with a short cut for plain objects and ASCII, since every
 * entry waits for this under the log's lock.
 */
export function canonicalJson(value: unknown): string {
  if (typeof value === "string" && PLAIN_TEXT.test(value)) return `"${value}"`;
  if (value === null || Number.isSafeInteger(value)) return String(value);
  if (typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype) {
    return canonicalize(value) as string;
  }
  let members = "";
  for (const [key, label] of sortedKeys(value)) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) {
      members += (members === "" ? label : `,${label}`) + canonicalJson(member);
    }
  }
  return `{${members}}`;
}

/**
 * Entries have few shapes, so the order of each is worked out once. They are found by their first
 * key.
 */
const shapes = new Map<string, { keys: string[]; sorted: [key: string, label: string][] }[]>();
const MOST_SHAPES = { firstKeys: 500, each: 20 };

function sortedKeys(value: object): [key: string, label: string][] {
  const keys = Object.keys(value);
  const alike = shapes.get(keys[0] ?? "") ?? [];
  const known = alike.find(
    (shape) =>
      shape.keys.length === keys.length &&
      shape.keys.every((key, position) => key === keys[position]),
  );
  if (known) return known.sorted;
  const sorted = keys.toSorted().map((key): [string, string] => [key, `${canonicalJson(key)}:`]);
  if (shapes.size >= MOST_SHAPES.firstKeys) shapes.clear();
  shapes.set(keys[0] ?? "", [{ keys, sorted }, ...alike.slice(0, MOST_SHAPES.each)]);
  return sorted;
}
