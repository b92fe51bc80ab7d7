import { compactJson, type ExactJson, ExactNumber } from "./exact-json";

/**
 * A copy, by the rules of `JSON.stringify`, in which a long number keeps its digits. What JSON
 * would silently drop is refused, since a reviewer could not see it.
 */
export function exactCopy(given: unknown): ExactJson {
  if (given instanceof ExactNumber) return given;
  if (typeof given === "bigint") return new ExactNumber(String(given));
  const value: unknown =
    typeof given === "object" &&
    given !== null &&
    "toJSON" in given &&
    typeof given.toJSON === "function"
      ? given.toJSON()
      : given;
  if (value === null || value === undefined) return null;
  if (
    typeof value === "string" ||
    typeof value === "boolean" ||
    (typeof value === "number" && Number.isFinite(value))
  ) {
    return value;
  }
  if (Array.isArray(value)) return Array.from(value, exactCopy);
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(
      "An action must be JSON, and this one holds a " +
        `${typeof value === "number" ? value : Object(value).constructor?.name}.`,
    );
  }
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) =>
      member === undefined ? [] : [[key, exactCopy(member)]],
    ),
  );
}

export function jsonOf(value: unknown): string {
  return compactJson(exactCopy(value));
}
