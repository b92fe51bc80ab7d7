import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { toHex } from "@/lib/core/base/bytes";
import { type Hasher, sha256Hasher } from "@/lib/core/crypto/primitives";

const FLUSH_BYTES = 256 * 1024;

interface SpooledFile {
  name: string;
  path: string;
  size: number;
  sha256: string;
}

/**
 * A bundle's files on their way into the zip. One pass over the entries writes several at once, and
 * a zip takes one at a time.
 */
export class Spool {
  readonly #open = new Map<
    string,
    { hasher: Hasher; size: number; unwritten: Uint8Array[]; unwrittenSize: number }
  >();
  readonly #closed = new Map<string, SpooledFile>();

  /** What an earlier attempt left in `folder` is removed. */
  constructor(private readonly folder: string) {
    this.remove();
    mkdirSync(folder, { mode: 0o700 });
  }

  write(name: string, content: string | Uint8Array): void {
    const file = this.#open.get(name) ?? {
      hasher: sha256Hasher(),
      size: 0,
      unwritten: [],
      unwrittenSize: 0,
    };
    this.#open.set(name, file);
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    file.unwritten.push(bytes);
    file.unwrittenSize += bytes.length;
    if (file.unwrittenSize >= FLUSH_BYTES) this.#flush(name);
  }

  /** Ends every file written so far, and lists all by name. */
  close(): SpooledFile[] {
    for (const [name, file] of this.#open) {
      this.#flush(name);
      this.#closed.set(name, {
        name,
        path: join(this.folder, name),
        size: file.size,
        sha256: toHex(file.hasher.digest()),
      });
    }
    this.#open.clear();
    return [...this.#closed.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  hashOf(name: string): string {
    return this.#closed.get(name)?.sha256 ?? "";
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  #flush(name: string): void {
    const file = this.#open.get(name);
    if (!file) return;
    const bytes = Buffer.concat(file.unwritten.splice(0));
    file.hasher.update(bytes);
    file.size += bytes.length;
    file.unwrittenSize = 0;
    appendFileSync(join(this.folder, name), bytes);
  }
}
