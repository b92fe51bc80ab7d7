// The command writes straight to exec's own standard output. A pipe of ours in between would change
// what it sees, so only output that lands in a file can be hashed, by reading it back.
import { createReadStream, fstatSync } from "node:fs";
import { toHex } from "@/lib/core/base/bytes";
import { sha256Hasher } from "@/lib/core/crypto/primitives";

/** Reading more, as after a database's dump, would keep the caller waiting. */
const MOST_BYTES = 64 * 1024 * 1024;
/** Reading `process.stdout` could make a pipe non-blocking, for the command too. */
const STDOUT = 1;

/** Null unless standard output is a file. */
export function outputSize(): number | null {
  const stats = fstatSync(STDOUT);
  return stats.isFile() ? stats.size : null;
}

/** The SHA-256 of what the file has gained since it had that size. */
export async function hashOutputSince(start: number | null): Promise<string | null> {
  const size = outputSize();
  if (start === null || size === null || size <= start || size - start > MOST_BYTES) return null;
  const hasher = sha256Hasher();
  try {
    const gained = createReadStream(`/dev/fd/${STDOUT}`, { start, end: size - 1 });
    for await (const chunk of gained) hasher.update(chunk);
    return toHex(hasher.digest());
  } catch {
    // Only Linux opens the file afresh, and it may be one that we may only write to.
    return null;
  }
}
