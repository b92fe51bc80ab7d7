import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import type { z } from "zod";
import { toHex } from "@/lib/core/base/bytes";
import { messageOf, OperatorError, systemCode } from "@/lib/core/base/errors";
import { sha256Hasher } from "@/lib/core/crypto/primitives";
import {
  AGE_OPENING,
  type BackupSecrets,
  decrypt,
  LONGEST_AGE_HEADER,
  unlockFile,
} from "./encryption";
import {
  FORMAT,
  header,
  type Header,
  LONGEST_LINE,
  section,
  type Section,
  VERSION,
} from "./format";

/** `rows` are still JSON, which the database reads itself. */
export type Part = { header: Header } | Exclude<Section, { sha256: string }> | { rows: string[] };

export interface BackupFile {
  path: string;
  /** Null if the file is not encrypted. */
  fileKey: Uint8Array | null;
}

const OPENING = `{"format":"${FORMAT}","version":`;
const GZIP_MAGIC = "\x1f\x8b";
const AGE_ARMOR = "-----BEGIN AGE ENCRYPTED FILE-----";
const NEWLINE = 0x0a;
const BRACKET = 0x5b;
const BATCH_BYTES = 2 ** 20;

/** Tells from its start what the file is, and unlocks it if it is encrypted. */
export async function openBackupFile(path: string, secrets: BackupSecrets): Promise<BackupFile> {
  const bytes = await readStart(path);
  const start = bytes.toString("latin1", 0, 100);
  if (start.startsWith(GZIP_MAGIC)) return { path, fileKey: null };
  if (start === "") throw new OperatorError(`${path} is empty.`);
  if (start.startsWith(OPENING)) {
    throw new OperatorError(`${path} is a backup that has been unpacked. Pack it again with gzip.`);
  }
  if (start.startsWith(AGE_ARMOR)) {
    throw new OperatorError(`${path} is in age's text form. Decrypt it with age --decrypt first.`);
  }
  if (!start.startsWith(AGE_OPENING)) throw foreign(path);
  const fileKey = await unlockFile(path, bytes, secrets);
  if (!fileKey) throw damaged(path, "its age header cannot be read");
  return { path, fileKey };
}

/** Reads the whole file, so that a bad file is refused before anything is changed. */
export async function checkBackupFile(file: BackupFile, signal?: AbortSignal): Promise<Header> {
  let found: Header | undefined;
  for await (const part of readBackupFile(file, signal)) {
    if ("header" in part) found = part.header;
  }
  return found as Header;
}

/** The header comes first. Only running to the end shows that the parts were the right ones. */
export async function* readBackupFile(
  file: BackupFile,
  signal?: AbortSignal,
): AsyncGenerator<Part> {
  const { path } = file;
  const hasher = sha256Hasher();
  let number = 0;
  let hasEnded = false;
  let rows: string[] = [];
  let bytes = 0;
  const parse = <Value>(schema: z.ZodType<Value>, line: Buffer): Value => {
    try {
      return schema.parse(JSON.parse(line.toString()));
    } catch {
      throw damaged(path, `line ${number} cannot be read`);
    }
  };
  for await (const line of linesOf(file, signal)) {
    if (hasEnded) throw damaged(path, "something follows its end");
    number += 1;
    const isRow = number > 1 && line[0] === BRACKET;
    if (isRow) {
      rows.push(line.toString());
      bytes += line.length;
    }
    if (rows.length > 0 && (!isRow || bytes >= BATCH_BYTES)) {
      yield { rows };
      rows = [];
      bytes = 0;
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

/** Yields each line with its newline, exactly as it was hashed. */
async function* linesOf(file: BackupFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const { path } = file;
  let pieces: Buffer[] = [];
  let length = 0;
  let isFirst = true;
  for await (const chunk of unpacked(file)) {
    signal?.throwIfAborted();
    if (isFirst) requireOurFormat(path, chunk.toString("latin1", 0, 100));
    isFirst = false;
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const piece = chunk.subarray(start, end + 1);
      yield pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece;
      pieces = [];
      length = 0;
      start = end + 1;
    }
    pieces.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > LONGEST_LINE) {
      throw damaged(path, `a line is longer than ${LONGEST_LINE / 2 ** 20} MiB`);
    }
  }
  if (isFirst) throw foreign(path);
  if (length > 0) throw cutShort(path);
}

async function* unpacked({ path, fileKey }: BackupFile): AsyncGenerator<Buffer> {
  const stream = createReadStream(path);
  try {
    const packed = fileKey ? decrypted(path, stream, fileKey) : stream;
    yield* pipeline(
      packed,
      createGunzip({ chunkSize: 2 ** 16 }),
      () => {},
    ) as AsyncIterable<Buffer>;
  } catch (error) {
    throw explained(path, error);
  } finally {
    stream.destroy();
  }
}

async function* decrypted(
  path: string,
  chunks: AsyncIterable<Uint8Array>,
  fileKey: Uint8Array,
): AsyncGenerator<Uint8Array> {
  try {
    yield* decrypt(chunks, fileKey);
  } catch (error) {
    if (systemCode(error)) throw error;
    throw damaged(path, "part of it was changed, or it is cut short");
  }
}

async function readStart(path: string): Promise<Buffer> {
  try {
    if (!(await stat(path)).isFile()) {
      throw new OperatorError(
        `${path} is not a regular file. A backup is read twice, so it cannot come from a pipe.`,
      );
    }
    return await buffer(createReadStream(path, { end: LONGEST_AGE_HEADER }));
  } catch (error) {
    throw explained(path, error);
  }
}

function explained(path: string, error: unknown): OperatorError {
  if (error instanceof OperatorError) return error;
  const code = systemCode(error);
  if (code === "Z_BUF_ERROR") return cutShort(path);
  if (code?.startsWith("Z_")) return damaged(path, `it cannot be unpacked (${messageOf(error)})`);
  if (code === "ENOENT") return new OperatorError(`${path} does not exist.`);
  return new OperatorError(`${path} cannot be read (${code ?? messageOf(error)}).`);
}

function requireOurFormat(path: string, start: string): void {
  if (OPENING.startsWith(start)) throw cutShort(path);
  if (!start.startsWith(OPENING)) throw foreign(path);
  const version = parseInt(start.slice(OPENING.length));
  if (version > VERSION) {
    throw new OperatorError(
      `${path} is in backup format ${version}, and this Holdpoint reads format ${VERSION}. ` +
        "Upgrade Holdpoint, and restore again.",
    );
  }
}

function foreign(path: string): OperatorError {
  return new OperatorError(
    `${path} is not a file that holdpoint backup wrote, or its start is damaged.`,
  );
}

function cutShort(path: string): OperatorError {
  return new OperatorError(
    `${path} is cut short: it stops before the backup's end. Copy it again, or use another backup.`,
  );
}

export function damaged(path: string, cause: string): OperatorError {
  return new OperatorError(`${path} is damaged: ${cause}. Copy it again, or use another backup.`);
}
