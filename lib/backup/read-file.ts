import { createReadStream } from "node:fs";
import { open, stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { z } from "zod";
import { toHex } from "@/lib/base/bytes";
import { messageOf, OperatorError, systemCode } from "@/lib/base/errors";
import { sha256Hasher } from "@/lib/crypto/primitives";
import { FORMAT, header, type Header, LONGEST_LINE, section, type Section, VERSION } from "./format";

/** `rows` are still JSON, which the database reads itself. */
export type Part = { header: Header } | Exclude<Section, { sha256: string }> | { rows: string[] };

const OPENING = `{"format":"${FORMAT}","version":`;
const GZIP_MAGIC = "\x1f\x8b";
const [NEWLINE, BRACKET] = [0x0a, 0x5b];
const BATCH_BYTES = 2 ** 20;

/** Reads all of it, so that a bad file is refused before anything is changed. */
export async function checkBackupFile(path: string, signal?: AbortSignal): Promise<Header> {
  let found: Header | undefined;
  for await (const part of readBackupFile(path, signal)) if ("header" in part) found = part.header;
  return found as Header;
}

/** The header comes first. Only running to the end shows that the parts were the right ones. */
export async function* readBackupFile(path: string, signal?: AbortSignal): AsyncGenerator<Part> {
  const hasher = sha256Hasher();
  let [number, hasEnded, rows, bytes] = [0, false, [] as string[], 0];
  const parse = <Value>(schema: z.ZodType<Value>, line: Buffer): Value => {
    try {
      return schema.parse(JSON.parse(line.toString()));
    } catch {
      throw damaged(path, `line ${number} cannot be read`);
    }
  };
  for await (const line of linesOf(path, signal)) {
    if (hasEnded) throw damaged(path, "something follows its end");
    number += 1;
    const isRow = number > 1 && line[0] === BRACKET;
    if (isRow) {
      rows.push(line.toString());
      bytes += line.length;
    }
    if (rows.length > 0 && (!isRow || bytes >= BATCH_BYTES)) {
      yield { rows };
      [rows, bytes] = [[], 0];
    }
    if (number === 1) yield { header: parse(header, line) };
    else if (!isRow) {
      const part = parse(section, line);
      if (!("sha256" in part)) yield part;
      else if (part.sha256 === toHex(hasher.digest())) hasEnded = true;
      else throw damaged(path, "its contents do not give its SHA-256");
    }
    if (!hasEnded) hasher.update(line);
  }
  if (!hasEnded) throw cutShort(path);
}

/** Each with its newline, exactly as it was hashed. */
async function* linesOf(path: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
  let [pieces, length, isFirst] = [[] as Buffer[], 0, true];
  for await (const chunk of unpacked(path)) {
    signal?.throwIfAborted();
    if (isFirst) requireOurFormat(path, chunk.toString("latin1", 0, 100));
    isFirst = false;
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const piece = chunk.subarray(start, end + 1);
      yield pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece;
      [pieces, length, start] = [[], 0, end + 1];
    }
    pieces.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > LONGEST_LINE) throw damaged(path, `a line is longer than ${LONGEST_LINE / 2 ** 20} MiB`);
  }
  if (isFirst) throw foreign(path);
  if (length > 0) throw cutShort(path);
}

async function* unpacked(path: string): AsyncGenerator<Buffer> {
  try {
    if (!(await stat(path)).isFile()) throw new OperatorError(`${path} is not a regular file. A backup is read twice, so it cannot come from a pipe.`);
    const start = await firstBytes(path);
    if (start.startsWith(OPENING)) throw new OperatorError(`${path} is a backup that has been unpacked. Pack it again with gzip.`);
    if (start === "") throw new OperatorError(`${path} is empty.`);
    if (!start.startsWith(GZIP_MAGIC)) throw foreign(path);
    yield* pipeline(createReadStream(path), createGunzip({ chunkSize: 2 ** 16 }), () => {}) as AsyncIterable<Buffer>;
  } catch (error) {
    if (error instanceof OperatorError) throw error;
    const code = systemCode(error);
    if (code === "Z_BUF_ERROR") throw cutShort(path);
    if (code?.startsWith("Z_")) throw damaged(path, `it cannot be unpacked (${messageOf(error)})`);
    throw new OperatorError(code === "ENOENT" ? `${path} does not exist.` : `${path} cannot be read (${code ?? messageOf(error)}).`);
  }
}

async function firstBytes(path: string): Promise<string> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(OPENING.length)).finally(() => file.close());
  return buffer.toString("latin1", 0, bytesRead);
}

function requireOurFormat(path: string, start: string): void {
  if (OPENING.startsWith(start)) throw cutShort(path);
  if (!start.startsWith(OPENING)) throw foreign(path);
  const version = parseInt(start.slice(OPENING.length));
  if (version > VERSION) throw new OperatorError(`${path} is in backup format ${version}, and this Holdpoint reads format ${VERSION}. Upgrade Holdpoint, and restore again.`);
}

function foreign(path: string): OperatorError {
  return new OperatorError(`${path} is not a file that holdpoint backup wrote, or its start is damaged.`);
}

function cutShort(path: string): OperatorError {
  return new OperatorError(`${path} is cut short: it stops before the backup's end. Copy it again, or use another backup.`);
}

export function damaged(path: string, cause: string): OperatorError {
  return new OperatorError(`${path} is damaged: ${cause}. Copy it again, or use another backup.`);
}
