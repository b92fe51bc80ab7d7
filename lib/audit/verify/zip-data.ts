// A tool that unpacks from the front finds a file's end in its data, not in the list, and takes
// what follows for the next file.
import type { Entry } from "@zip.js/zip.js/lib/zip-core-native.js";
import { CannotCheck } from "./verdict";
import type { Read } from "./zip-layout";

const STORED = 0;
const DEFLATED = 8;
const CHUNK = 64 * 1024;

/**
 * For a file that has been unpacked whole. Node ignores bytes after a deflate stream's end, so this
 * shows that the last one is needed.
 */
export async function endsEarly(
  { compressionMethod, compressedSize }: Entry,
  start: number,
  read: Read,
): Promise<boolean> {
  if (compressionMethod !== DEFLATED || compressedSize < 2) return false;
  const end = start + compressedSize - 1;
  let at = start;
  let readFailure: CannotCheck | undefined;
  const allButLast = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const chunk = await read(at, Math.min(CHUNK, end - at)).catch((error: unknown) => {
        throw (readFailure =
          error instanceof CannotCheck
            ? error
            : new CannotCheck("The zip could not be read again."));
      });
      controller.enqueue(chunk);
      if ((at += CHUNK) >= end) controller.close();
    },
  });
  const inflated = allButLast.pipeThrough(
    new DecompressionStream("deflate-raw") as ReadableWritablePair<Uint8Array, Uint8Array>,
  );
  const isWhole = await inflated.pipeTo(new WritableStream()).then(
    () => true,
    () => false,
  );
  if (readFailure) throw readFailure;
  return isWhole;
}

/**
 * For a file that nobody signed. Stored data has no end of its own, so a tool may search it for the
 * next header.
 */
export async function requireNoHeaderIn(
  { filename, compressionMethod }: Entry,
  content: AsyncIterable<Uint8Array>,
): Promise<void> {
  const decoder = new TextDecoder("latin1");
  let text = "";
  for await (const chunk of content) {
    text = text.slice(-3) + decoder.decode(chunk);
    if (compressionMethod === STORED && text.includes("PK\x03\x04")) {
      throw new Error(`${filename} has another file inside it`);
    }
  }
}
