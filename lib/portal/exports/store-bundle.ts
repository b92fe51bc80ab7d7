import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { concat, toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { sha256Hasher } from "@/lib/core/crypto/primitives";
import type { Reader } from "@/lib/portal/db/platform";
import { readChunk, storeChunk } from "./bundle-chunks";
import type { Spool } from "./spool";

const CHUNK_BYTES = 256 * 1024;

interface Owner {
  attestationId: string;
  build: string;
}

/** Zips the spooled files into the database, a chunk at a time. */
export async function storeBundle(
  reader: Reader,
  owner: Owner,
  spool: Spool,
  date: Date,
  onProgress: (share: number) => void,
): Promise<{ sha256: string; bytes: number }> {
  const hasher = sha256Hasher();
  const unstored: Uint8Array[] = [];
  let bytes = 0;
  let storedBytes = 0;
  let position = 0;
  async function storeUnstored(): Promise<void> {
    storedBytes = bytes;
    await storeChunk(reader, { ...owner, position: position++ }, concat(...unstored.splice(0)));
  }
  const zip = new ZipWriter(
    new WritableStream<Uint8Array>({
      async write(part) {
        hasher.update(part);
        unstored.push(part.slice());
        if ((bytes += part.length) - storedBytes >= CHUNK_BYTES) await storeUnstored();
      },
      close: storeUnstored,
    }),
    { useWebWorkers: false, lastModDate: date },
  );
  const files = spool.close();
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let zipped = 0;
  async function* read(path: string): AsyncGenerator<Uint8Array> {
    for await (const part of createReadStream(path) as AsyncIterable<Buffer>) {
      onProgress((zipped += part.length) / total);
      yield part;
    }
  }
  // With its size known, a file under 4 GiB needs no Zip64, which older tools cannot read.
  for (const { name, path, size } of files) {
    await zip.add(
      name,
      Object.assign(
        { readable: Readable.toWeb(Readable.from(read(path))) as ReadableStream },
        { size },
      ),
    );
  }
  await zip.close();
  return { sha256: toHex(hasher.digest()), bytes };
}

/**
 * The last chunk is held back until the whole has its logged hash, so a changed bundle never
 * downloads completely.
 */
export async function* readStoredBundle(
  reader: Reader,
  owner: Owner,
  sha256: string,
): AsyncGenerator<Uint8Array> {
  const hasher = sha256Hasher();
  let previous: Uint8Array = new Uint8Array();
  for (let position = 0; ; position += 1) {
    const chunk = await readChunk(reader, { ...owner, position });
    if (!chunk) break;
    hasher.update(chunk);
    if (chunk.length === 0) continue;
    if (previous.length > 0) yield previous;
    previous = chunk;
  }
  if (toHex(hasher.digest()) !== sha256) {
    throw new Refusal(
      "record_altered",
      "The stored bundle no longer has the SHA-256 that the log records.",
    );
  }
  yield previous;
}
