import {
  configure,
  type Entry,
  ERR_EOCDR_NOT_FOUND,
  type FileEntry,
  Reader,
  ZipReader,
} from "@zip.js/zip.js/lib/zip-core-native.js";
import { messageOf } from "@/lib/core/base/errors";
import { type InputFile, isJunkFile, MIB } from "./read-text";
import { CannotCheck, Failed } from "./verdict";
import { endsEarly, requireNoHeaderIn } from "./zip-data";
import { type Read, requireAsListed } from "./zip-layout";

configure({ useWebWorkers: false, chunkSize: 64 * 1024 });

/** A file that can be read at any place: one on disk, or one dropped into a page. */
export interface Seekable {
  name: string;
  size: number;
  read(offset: number, length: number): Promise<Uint8Array>;
}

/** A bundle has a dozen files, and macOS adds one for each. */
export const MOST_FILES = 1000;
const LARGEST_READ = 16 * MIB;
const MOST_LITTER = 16 * MIB;

/**
 * Lists a zip's files, and unpacks only the folders and litter, which nothing else will read.
 * Nothing is ever written to disk.
 */
export async function openZip(source: Seekable): Promise<InputFile[]> {
  const files: InputFile[] = [];
  const entries: Entry[] = [];
  const reader = new SeekableReader(source);
  const read: Read = (offset, length) => reader.readUint8Array(offset, length);
  try {
    for await (const entry of new ZipReader(reader).getEntriesGenerator()) {
      if (entries.push(entry) > MOST_FILES) throw new Error(`it has more than ${MOST_FILES} files`);
    }
    let litter = 0;
    const starts = await requireAsListed(entries, read);
    for (const entry of entries) {
      // Windows PowerShell writes backslashes.
      const name = entry.filename.replaceAll("\\", "/");
      const chunks = (): AsyncGenerator<Uint8Array> =>
        unpack(entry as FileEntry, name, () => endsEarly(entry, starts.get(entry) ?? 0, read));
      if (!isFolder(entry, name)) files.push({ name, size: entry.uncompressedSize, chunks });
      if (entry.compressedSize === 0 || !(isFolder(entry, name) || isJunkFile(name))) continue;
      if ((litter += entry.uncompressedSize) > MOST_LITTER) {
        throw new Error(
          `its __MACOSX and .DS_Store files are larger than ${MOST_LITTER / MIB} MiB`,
        );
      }
      await requireNoHeaderIn(entry, chunks());
    }
  } catch (error) {
    if (error instanceof CannotCheck || error instanceof Failed) throw error;
    const cause =
      messageOf(error) === ERR_EOCDR_NOT_FOUND
        ? "its end is missing, so it may have been cut short in a download"
        : messageOf(error);
    throw new Failed(`${source.name} is not a zip file that can be read: ${cause}.`, {
      file: source.name,
    });
  }
  return files;
}

/**
 * Other tools go by the name, and would unpack a "folder" that has content over the signed file of
 * that name.
 */
function isFolder({ uncompressedSize }: Entry, name: string): boolean {
  return name.endsWith("/") && uncompressedSize === 0;
}

async function* unpack(
  entry: FileEntry,
  name: string,
  hasSpareBytes: () => Promise<boolean>,
): AsyncGenerator<Uint8Array> {
  let abort: (error: unknown) => void = () => {};
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      abort = (error) => controller.error(error);
    },
  });
  entry.getData(writable).catch(abort);
  const reader = readable.getReader();
  let size = 0;
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      // Every limit is judged by the size that the zip declares, so the file must keep to it.
      if ((size += chunk.value.length) > entry.uncompressedSize) {
        throw new Error("it is larger than the zip says");
      }
      yield chunk.value;
    }
    if (await hasSpareBytes()) {
      throw new Error("its data ends before the zip says, so another file could hide behind it");
    }
  } catch (error) {
    throw error instanceof CannotCheck
      ? error
      : new Failed(`${name} cannot be unpacked: ${messageOf(error)}.`, { file: name });
  } finally {
    await reader.cancel().catch(() => {});
  }
}

class SeekableReader extends Reader<Seekable> {
  constructor(private readonly source: Seekable) {
    super(source);
    this.size = source.size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    const available = Math.max(0, Math.min(length, this.source.size - offset));
    if (available > LARGEST_READ) throw new Error("its list of files is far too large");
    return this.source.read(offset, available);
  }
}
