import { readFileSync, statSync } from "node:fs";
import { isRecord } from "@/lib/agent/sdk/json";
import { messageOf, OperatorError, systemCode } from "@/lib/core/base/errors";

/** Null if there is no such file. Errors never quote it, since it may hold a secret. */
export function readJsonFile(
  path: string,
  remedy: string,
): { text: string; value: Record<string, unknown> } | null {
  let bytes: Buffer;
  try {
    if (!statSync(path, { throwIfNoEntry: false })) return null;
    bytes = readFileSync(path);
  } catch (error) {
    throw new OperatorError(`${path} cannot be read (${systemCode(error) ?? messageOf(error)}).`);
  }
  const text = bytes.toString();
  let value: unknown;
  try {
    value = bytes.equals(Buffer.from(text))
      ? JSON.parse(text.replace(/^\uFEFF/, "").trim() || "{}")
      : null;
  } catch {
    value = null;
  }
  if (!isRecord(value)) {
    throw new OperatorError(
      `${path} is not a JSON object in UTF-8, with no comments or trailing commas: ${remedy}.`,
    );
  }
  return { text, value };
}
