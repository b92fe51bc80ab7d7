// Reads what may be damaged or hostile. Nothing is held in memory or parsed before its size and
// depth are known to be sane.
import type { z } from "zod";
import { type Bytes, concat, fromBase64, fromUtf8 } from "@/lib/core/base/bytes";
import { HASH_SIZE } from "@/lib/core/crypto/merkle-tree";
import { Failed, type Where } from "./verdict";

export interface InputFile {
  name: string;
  size: number;
  chunks(): AsyncIterable<Uint8Array>;
}

export const MIB = 1024 * 1024;
/** The PDF and report.json have a bounded length, and VERIFY.txt is smaller. */
export const LARGEST_WHOLE_FILE = 64 * MIB;
/** An envelope is at most 1 MiB, and about twice that once it is quoted. */
const LONGEST_LINE = 8 * MIB;
const DEEPEST_JSON = 40;
const NEWLINE = 0x0a;

export function requireAtMost({ name, size }: InputFile, limit: number): void {
  if (size > limit) {
    throw new Failed(`${name} is larger than ${limit / MIB} MiB, which no such file is.`, {
      file: name,
    });
  }
}

/**
 * Text that a person saved, or null if it is no text. Windows PowerShell saves UTF-16, and a
 * receipt or a key that an auditor has stored that way must go on opening.
 */
export function savedText(bytes: Uint8Array): string | null {
  return bytes[0] === 0xff && bytes[1] === 0xfe
    ? new TextDecoder("utf-16le").decode(bytes)
    : fromUtf8(bytes);
}

export async function readText(file: InputFile, limit: number): Promise<string> {
  const where = { file: file.name };
  requireAtMost(file, limit);
  const parts: Uint8Array[] = [];
  for await (const chunk of file.chunks()) parts.push(chunk);
  return decode(concat(...parts), file.name, where);
}

/** Lines end at 0x0A and nowhere else, and the last one must end too. */
export async function* readLines(file: InputFile): AsyncGenerator<string, undefined> {
  const where = { file: file.name };
  let begun: Uint8Array[] = [];
  let begunSize = 0;
  let number = 1;
  for await (const chunk of file.chunks()) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const rest = chunk.subarray(start, end);
      yield decode(
        begunSize === 0 ? rest : concat(...begun, rest),
        `Line ${number} of ${file.name}`,
        where,
      );
      number += 1;
      begun = [];
      begunSize = 0;
      start = end + 1;
    }
    begun.push(chunk.subarray(start));
    begunSize += chunk.length - start;
    if (begunSize > LONGEST_LINE) {
      throw new Failed(
        `Line ${number} of ${file.name} is longer than ${LONGEST_LINE / MIB} MiB, which no line is.`,
        where,
      );
    }
  }
  if (begunSize > 0) throw new Failed(`${file.name} is cut off in line ${number}.`, where);
}

export function parseJson(text: string, what: string, where: Where): unknown {
  if (depthOf(text) > DEEPEST_JSON) {
    throw new Failed(`${what} is nested deeper than ${DEEPEST_JSON} levels.`, where);
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new Failed(`${what} is not valid JSON.`, where);
  }
}

export function parseAs<Schema extends z.ZodType>(
  schema: Schema,
  text: string,
  what: string,
  where: Where,
): z.output<Schema> {
  const result = schema.safeParse(parseJson(text, what, where));
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".");
  throw new Failed(
    `${what} does not have the form that it should${field ? `, at ${field}` : ""}.`,
    where,
  );
}

export function parseHashes(encoded: string[], what: string, where: Where): Bytes[] {
  return encoded.map((text) => {
    const hash = fromBase64(text);
    if (hash?.length !== HASH_SIZE) {
      throw new Failed(`${what} holds something that is not a hash in base64.`, where);
    }
    return hash;
  });
}

function decode(bytes: Uint8Array, what: string, where: Where): string {
  const text = fromUtf8(bytes);
  if (text === null) throw new Failed(`${what} is not text in UTF-8.`, where);
  return text;
}

function depthOf(text: string): number {
  let depth = 0;
  let deepest = 0;
  let inString = false;
  for (let position = 0; position < text.length && deepest <= DEEPEST_JSON; position += 1) {
    const character = text[position];
    if (character === '"') inString = !inString;
    else if (inString) position += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth += 1;
    else if (character === "}" || character === "]") depth -= 1;
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}

/** What macOS adds to a folder or a zip. */
export function isJunkFile(name: string): boolean {
  return /(^|\/)(__MACOSX\/|\.DS_Store$)/.test(name);
}
