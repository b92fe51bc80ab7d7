import { createWriteStream } from "node:fs";
import { access, constants, link, lstat, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { sha256Hasher } from "@/lib/core/crypto/primitives";
import { flush, flushName } from "@/lib/core/system/private-files";
import { encrypt, type Protection } from "./encryption";
import type { Section } from "./format";

export async function requireFreeName(path: string): Promise<void> {
  if (await lstat(path).catch(() => null)) {
    throw new OperatorError(
      `${path} already exists, and a backup never replaces anything. Give the name of a new file.`,
    );
  }
  await access(dirname(path), constants.W_OK).catch(() => {
    throw new OperatorError(`The folder ${dirname(path)} does not exist, or cannot be written to.`);
  });
}

/** `pages` are whole lines. The file gets its name only once it is whole and on the disk. */
export async function writeBackupFile(
  path: string,
  pages: AsyncIterable<string>,
  protection: Protection,
  signal?: AbortSignal,
): Promise<void> {
  const draft = `${path}.${toHex(randomBytes(6))}.part`;
  try {
    // The draft is made first, or an early failure could remove it before the stream opened it.
    await (await open(draft, "wx", 0o600)).close();
    await pipeline(
      withEnd(pages),
      createGzip({ level: 3 }),
      (packed: AsyncIterable<Buffer>) => encrypt(packed, protection),
      createWriteStream(draft, { flags: "r+" }),
      { signal },
    );
    await flush(draft);
    await link(draft, path).catch(async () => {
      // Some file systems have no hard links, and so no way to name a file that also refuses a name
      // in use.
      await requireFreeName(path);
      await rename(draft, path);
    });
    await flushName(path);
  } finally {
    await rm(draft, { force: true });
  }
}

async function* withEnd(pages: AsyncIterable<string>): AsyncGenerator<Buffer | string> {
  const hasher = sha256Hasher();
  for await (const page of pages) {
    const bytes = Buffer.from(page);
    hasher.update(bytes);
    yield bytes;
  }
  yield `${JSON.stringify({ sha256: toHex(hasher.digest()) } satisfies Section)}\n`;
}
