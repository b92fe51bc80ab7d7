import { readFileSync } from "node:fs";
import { OperatorError, systemCode } from "@/lib/core/base/errors";

export type Variables = Record<string, string | undefined>;

/**
 * A setting that may also be given as the name of a file, in `NAME_FILE`. Errors never repeat its
 * value.
 */
export function readSecret(variables: Variables, name: string): string | null {
  const file = plain(variables, `${name}_FILE`);
  const value = variables[name] || null;
  if (file === null) return value;
  if (value !== null) throw new OperatorError(`Set ${name} or ${name}_FILE, not both.`);
  let content: string;
  try {
    content = new TextDecoder().decode(readFileSync(file)).replace(/[\r\n]\s*$/, "");
  } catch (error) {
    // The name is left out, since it may be the secret itself, put in the wrong setting.
    throw new OperatorError(
      `${name}_FILE must be the path of a file that can be read (${systemCode(error) ?? "unreadable"}).`,
    );
  }
  if (content.trim() === "") {
    throw new OperatorError(`${name}_FILE names ${JSON.stringify(file)}, which is empty.`);
  }
  return content;
}

/** A setting's trimmed value, or null if it is unset or blank. */
export function plain(variables: Variables, name: string): string | null {
  return variables[name]?.trim() || null;
}
