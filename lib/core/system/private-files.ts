import {
  access,
  constants,
  link,
  mkdir,
  open,
  readdir,
  readFile,
  rename,
  rm,
} from "node:fs/promises";
import { dirname, join } from "node:path";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { messageOf, OperatorError, systemCode } from "@/lib/core/base/errors";

const FLUSHES_AT_ONCE = 32;

export async function makePrivateFolder(path: string, what: string): Promise<void> {
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    await access(path, constants.W_OK);
  } catch (error) {
    throw new OperatorError(`${what} ${path} cannot be written to${causeOf(error)}.`);
  }
}

function causeOf(error: unknown): string {
  const code = systemCode(error);
  if (code === "EEXIST") return ": it is a file, not a folder";
  if (code === "ENOTDIR") return ": part of its path is a file, not a folder";
  return ` (${code ?? messageOf(error)})`;
}

export async function readIfThere(path: string): Promise<string | null> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    if (systemCode(error) === "ENOENT") return null;
    throw new OperatorError(`${path} cannot be read (${systemCode(error) ?? messageOf(error)}).`);
  }
}

/** A reader sees the old content or the new, never a part. */
export function replacePrivateFile(path: string, content: string): Promise<void> {
  return viaDraft(path, content, rename);
}

/**
 * Leaves a file that is already there as it is, also when two processes race. Once it returns, the
 * file outlasts a power cut.
 */
export async function createPrivateFile(path: string, content: string): Promise<void> {
  await viaDraft(path, content, link).catch((error: unknown) => {
    if (systemCode(error) !== "EEXIST") throw error;
  });
  await flushName(path);
}

export async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

/** Flushes a folder, its name and all that is in it. */
export async function flushTree(folder: string): Promise<void> {
  const names = await readdir(folder, { recursive: true });
  const paths = [folder, ...names.map((name) => join(folder, name))];
  for (let start = 0; start < paths.length; start += FLUSHES_AT_ONCE) {
    await Promise.all(paths.slice(start, start + FLUSHES_AT_ONCE).map(flushIfAble));
  }
  await flushName(folder);
}

/** Some file systems cannot flush a folder. */
async function flushIfAble(path: string): Promise<void> {
  await flush(path).catch((error: unknown) => {
    if (systemCode(error) !== "EINVAL") throw error;
  });
}

/** A new file's name is part of its folder, which not every system lets one flush. */
export async function flushName(path: string): Promise<void> {
  await flush(dirname(path)).catch((error: unknown) => {
    if (systemCode(error) === "EIO") throw error;
  });
}

async function viaDraft(
  path: string,
  content: string,
  publish: (from: string, to: string) => Promise<void>,
): Promise<void> {
  const draft = `${path}.${toHex(randomBytes(6))}.draft`;
  try {
    const file = await open(draft, "wx", 0o600);
    await file
      .writeFile(content)
      .then(() => file.sync())
      .finally(() => file.close());
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
