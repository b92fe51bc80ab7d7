/*
 * A zip names its files twice: before each one, and in a list at its end. The verifier reads the
 * list.
 * A tool that unpacks from the front, such as `jar x` on a pipe, never does, so the two must agree.
 */
import type { Entry } from "@zip.js/zip.js/lib/zip-core-native.js";
import { equalBytes } from "@/lib/core/base/bytes";

export type Read = (offset: number, length: number) => Promise<Uint8Array>;

const FILE_MARK = Uint8Array.of(0x50, 0x4b, 3, 4);
const LIST_MARK = Uint8Array.of(0x50, 0x4b, 1, 2);
const HEADER_SIZE = 30;
/** With this flag a file's sizes follow it, in 12 to 24 bytes. */
const SIZES_FOLLOW = 8;
const TRAILER_SIZES = [16, 24, 12, 20];
const DEFLATED = 8;
/** With this size in the header, the real one is in a field. */
const ZIP64 = { size: 0xffffffff, field: 1, offset: 8 };
const UNICODE_NAME = { field: 0x7075, offset: 5 };

/**
 * Throws the cause, unless the listed files lie end to end from the zip's first byte to its list,
 * each under its listed name. Returns where each one's data starts.
 */
export async function requireAsListed(entries: Entry[], read: Read): Promise<Map<Entry, number>> {
  const starts = new Map<Entry, number>();
  const inOrder = entries.toSorted((a, b) => a.offset - b.offset);
  if ((inOrder[0]?.offset ?? 0) !== 0) {
    throw new Error("it starts with something that is not in its list of files");
  }
  for (const [position, entry] of inOrder.entries()) {
    const { start, trailers } = await readHeader(entry, read);
    const end = start + entry.compressedSize;
    starts.set(entry, start);
    const next = inOrder[position + 1];
    const after = await read(end, Math.max(...trailers) + LIST_MARK.length);
    const isNextAt = (gap: number): boolean =>
      next
        ? end + gap === next.offset
        : equalBytes(after.subarray(gap, gap + LIST_MARK.length), LIST_MARK);
    if (!trailers.some(isNextAt)) {
      throw new Error(`what follows ${entry.filename} is not in its list of files`);
    }
  }
  return starts;
}

async function readHeader(
  { filename, rawFilename, rawExtraField, offset, compressedSize, compressionMethod }: Entry,
  read: Read,
): Promise<{ start: number; trailers: number[] }> {
  const bytes = await read(offset, HEADER_SIZE + rawFilename.length);
  const differs = new Error(`the header of ${filename} is not what its list of files says`);
  if (bytes.length < HEADER_SIZE || !equalBytes(bytes.subarray(0, FILE_MARK.length), FILE_MARK)) {
    throw differs;
  }
  const view = viewOf(bytes);
  const flags = view.getUint16(6, true);
  const method = view.getUint16(8, true);
  const size = view.getUint32(18, true);
  const nameLength = view.getUint16(26, true);
  const extraLength = view.getUint16(28, true);
  const hasTrailer = (flags & SIZES_FOLLOW) !== 0;
  if (nameLength !== rawFilename.length || !equalBytes(bytes.subarray(HEADER_SIZE), rawFilename)) {
    throw differs;
  }
  const fields = await read(offset + bytes.length, extraLength);
  // With no data at all, a tool would inflate the trailer and what follows it.
  const isSizeRight = hasTrailer
    ? method !== DEFLATED || compressedSize > 0
    : (size === ZIP64.size ? zip64Size(fields) : size) === compressedSize;
  if (method !== compressionMethod || !isSizeRight) throw differs;
  if (hasOtherName(rawFilename, fields) || hasOtherName(rawFilename, rawExtraField)) {
    throw new Error(`${filename} has a second name, which other tools would unpack it under`);
  }
  return { start: offset + bytes.length + extraLength, trailers: hasTrailer ? TRAILER_SIZES : [0] };
}

function zip64Size(fields: Uint8Array): number | null {
  const [field, second] = fieldsOfKind(ZIP64.field, fields);
  return field && !second && field.length >= ZIP64.offset + 8
    ? Number(viewOf(field).getBigUint64(ZIP64.offset, true))
    : null;
}

/**
 * Only some tools read a name's Unicode form. It may spell a wrapping folder differently, but not
 * change which file is meant.
 */
function hasOtherName(rawName: Uint8Array, fields: Uint8Array): boolean {
  const telling = (name: Uint8Array): string =>
    String(new TextDecoder().decode(name).match(/\.\.[\\/]|__MACOSX[\\/]|[\w.-]+$/g));
  return fieldsOfKind(UNICODE_NAME.field, fields).some(
    (field) => telling(field.subarray(UNICODE_NAME.offset)) !== telling(rawName),
  );
}

function fieldsOfKind(kind: number, fields: Uint8Array): Uint8Array[] {
  const view = viewOf(fields);
  const found: Uint8Array[] = [];
  for (let start = 0, end = 0; start + 4 <= fields.length; start = end) {
    end = start + 4 + view.getUint16(start + 2, true);
    if (view.getUint16(start, true) === kind) found.push(fields.subarray(start + 4, end));
  }
  return found;
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
