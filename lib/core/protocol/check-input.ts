import type { z } from "zod";
import { Refusal } from "@/lib/core/base/errors";
import { limits } from "./limits";

type Path = readonly PropertyKey[];

/** A batch and its record wrap an envelope, so a body may be two levels deeper than one. */
const MAX_BODY_DEPTH = limits.envelopeDepth + 2;

/** Parses `input`, or refuses it with a sentence that names the record and the field. */
export function checkInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // Parsed again so that good input never pays for the wording.
  const { path, problem } = firstFault(schema, input);
  throw invalidField(path, problem);
}

/** For input that `schema` has refused. */
function firstFault(schema: z.ZodType, input: unknown): { path: Path; problem: string } {
  const [issue] = schema.safeParse(input, { error: explain }).error?.issues ?? [];
  const path =
    issue?.code === "unrecognized_keys"
      ? [...issue.path, ...issue.keys.slice(0, 1)]
      : (issue?.path ?? []);
  return { path, problem: issue?.message ?? "is not valid" };
}

/**
 * Refuses what Postgres or canonical JSON cannot hold, and nesting that would exhaust the stack.
 */
export function checkStorable(
  value: unknown,
  path: PropertyKey[] = [],
  depth: number = MAX_BODY_DEPTH,
): void {
  if (typeof value === "string") {
    if (value.includes("\0")) throw invalidField(path, "contains U+0000, which cannot be stored");
    if (!value.isWellFormed()) {
      throw invalidField(path, "contains a lone surrogate, which is not valid Unicode");
    }
  } else if (typeof value === "object" && value !== null) {
    if (path.length >= depth) {
      throw invalidField(path.slice(0, 2), `is nested deeper than ${limits.envelopeDepth} levels`);
    }
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      checkStorable(key, path);
      checkStorable(member, path, depth);
      path.pop();
    }
  }
}

export function invalidField(path: Path, problem: string): Refusal {
  const [first, ...rest] = path;
  if (typeof first !== "number") {
    return new Refusal(
      "invalid_request",
      `${path.length === 0 ? "The body" : fieldName(path)} ${problem}.`,
    );
  }
  return new Refusal(
    "invalid_request",
    `Record ${first}${rest.length === 0 ? "" : `: ${fieldName(rest)}`} ${problem}.`,
  );
}

function fieldName(path: Path): string {
  return path.map((key) => JSON.stringify(String(key).slice(0, 64)).slice(1, -1)).join(".");
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "record") return "must be an object";
      return `must be ${/^[aeiou]/.test(issue.expected) ? "an" : "a"} ${issue.expected === "int" ? "integer" : issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.map(String).join(", ")}`;
    case "unrecognized_keys":
      return "is not a known field";
    case "too_small":
      return issue.origin === "string" || issue.origin === "array"
        ? "must not be empty"
        : `must be at least ${issue.minimum}`;
    case "too_big":
      return issue.origin === "array"
        ? `must have at most ${issue.maximum} items`
        : `must be at most ${issue.maximum}`;
    default:
      return "is not valid";
  }
}
