import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import type { Fields } from "@/lib/core/agents/adapter";
import { parseSettings } from "@/lib/core/agents/shared/json-settings";
import { messageOf, OperatorError, systemCode } from "@/lib/core/base/errors";

/** Null if there is no such file. Errors never quote it, since it may hold a secret. */
export function readJsonFile(path: string, remedy: string): Fields | null {
  const text = readTextFile(path, remedy);
  return text === null ? null : parseSettings({ path, text }, remedy);
}

/** Null if there is no such file. Another encoding is refused, since a rewrite would damage it. */
export function readTextFile(path: string, remedy: string): string | null {
  let bytes: Buffer;
  try {
    if (!statSync(path, { throwIfNoEntry: false })) return null;
    bytes = readFileSync(path);
  } catch (error) {
    throw new OperatorError(`${path} cannot be read (${systemCode(error) ?? messageOf(error)}).`);
  }
  if (!isUtf8(bytes)) throw new OperatorError(`${path} is not text in UTF-8: ${remedy}.`);
  return bytes.toString();
}
