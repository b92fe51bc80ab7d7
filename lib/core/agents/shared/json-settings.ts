import { OperatorError } from "@/lib/core/base/errors";
import { isRecord } from "@/lib/core/protocol/json-members";
import type { Fields, SettingsFile } from "../adapter";

export const SETTINGS_REMEDY = "mend it, and try again. It was left as it is";

/** An empty file has no settings. The error never quotes the file, which may hold a secret. */
export function parseSettings({ path, text }: SettingsFile, remedy = SETTINGS_REMEDY): Fields {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    if (isRecord(value)) return value;
  } catch {
    // The parser's message would quote the file.
  }
  throw new OperatorError(
    `${path} is not a JSON object in UTF-8, with no comments or trailing commas: ${remedy}.`,
  );
}

/** The file's new text, in its own indentation and line ends. With no change, it is the old text. */
export function changeSettings(file: SettingsFile, change: (settings: Fields) => Fields): string {
  const before = parseSettings(file);
  const after = change(before);
  if (JSON.stringify(after) === JSON.stringify(before)) return file.text;
  const indentation = /^[ \t]+(?=")/m.exec(file.text)?.[0] ?? 2;
  const json = `${JSON.stringify(after, null, indentation)}\n`;
  return file.text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json;
}

export function withoutKey(settings: Fields, key: string): Fields {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name !== key));
}
