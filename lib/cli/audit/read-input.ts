import { createReadStream } from "node:fs";
import { open, opendir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { MOST_FILES, type Seekable } from "@/lib/audit/verify/open-zip";
import { type InputFile, MIB, savedText } from "@/lib/audit/verify/read-text";
import { CannotCheck, Failed } from "@/lib/audit/verify/verdict";
import type { Input } from "@/lib/audit/verify/verify";
import { messageOf, systemCode } from "@/lib/core/base/errors";

/** One wrapping folder, and macOS's own folder beside or within it. */
const DEEPEST_FOLDER = 3;

export async function inputAt(path: string): Promise<Input> {
  if (!(await stat(path).catch(unreadable(path))).isDirectory()) return fileAt(path);
  const files: InputFile[] = [];
  await listFolder(path, [], files);
  return { name: basename(path), files };
}

export async function fileAt(path: string): Promise<Seekable> {
  const stats = await stat(path).catch(unreadable(path));
  if (!stats.isFile()) throw new CannotCheck(`${path} is not a regular file.`);
  async function read(offset: number, length: number): Promise<Uint8Array> {
    const file = await open(path).catch(unreadable(path));
    const { buffer, bytesRead } = await file
      .read(new Uint8Array(length), 0, length, offset)
      .finally(() => file.close());
    return buffer.subarray(0, bytesRead);
  }
  return { name: basename(path), size: stats.size, read };
}

/** Each value is a verifier key, or else the name of a file of them. */
export function keyTexts(values: string[]): Promise<string[]> {
  return Promise.all(
    values.map(async (value) => {
      if (
        value.trim() === "" ||
        (/\+[0-9a-f]{8}\+/.test(value) && !(await stat(value).catch(() => null)))
      ) {
        return value;
      }
      // The value is not repeated, in case it is a private key.
      const file = await fileAt(value).catch(() =>
        Promise.reject(
          new CannotCheck(
            "--key must be a verifier key, which looks like name+1a2b3c4d+AbCd…, or a file that holds one.",
          ),
        ),
      );
      const text = savedText(await file.read(0, Math.min(file.size, MIB)));
      if (text === null) {
        throw new CannotCheck(`${value} is not text, so it holds no verifier key.`);
      }
      return text;
    }),
  );
}

async function listFolder(root: string, parents: string[], files: InputFile[]): Promise<void> {
  const folder = join(root, ...parents);
  for await (const entry of await opendir(folder).catch(unreadable(folder))) {
    const name = [...parents, entry.name].join("/");
    const path = join(folder, entry.name);
    if (files.length >= MOST_FILES) {
      throw new Failed(`${root} has more than ${MOST_FILES} files, so it is no bundle.`);
    }
    if (entry.isDirectory() && parents.length < DEEPEST_FOLDER) {
      await listFolder(root, [...parents, entry.name], files);
    } else if (entry.isFile()) {
      files.push({ name, size: (await stat(path)).size, chunks: () => chunksOf(path) });
    } else {
      throw new Failed(
        `${name} is ` +
          `${entry.isDirectory() ? "nested deeper than anything in a bundle" : "a link or a device, and a bundle has only files"}.`,
        { file: name },
      );
    }
  }
}

async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path);
  } catch (error) {
    unreadable(path)(error);
  }
}

function unreadable(path: string): (error: unknown) => never {
  return (error) => {
    throw new CannotCheck(
      systemCode(error) === "ENOENT"
        ? `There is no file ${path}.`
        : `${path} cannot be read (${systemCode(error) ?? messageOf(error)}).`,
    );
  };
}
