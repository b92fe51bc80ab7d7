import { toHex, utf8 } from "@/lib/core/base/bytes";
import { type Hasher, sha256Hasher } from "@/lib/core/crypto/primitives";
import { SIGNED_FILES } from "@/lib/core/protocol/bundle";
import type { SignedFiles } from "./signed-files";
import { Failed } from "./verdict";

/**
 * The report and the CSV files as the entries give them. Only sizes and hashes are kept, so memory
 * does not grow with the files.
 */
export class RegeneratedFiles {
  readonly #files = new Map<string, { size: number; hasher: Hasher }>();

  write(name: string, text: string): void {
    const file = this.#files.get(name) ?? { size: 0, hasher: sha256Hasher() };
    const bytes = utf8(text);
    file.size += bytes.length;
    file.hasher.update(bytes);
    this.#files.set(name, file);
  }

  async requireEqual(files: SignedFiles): Promise<void> {
    for (const [file, { size, hasher }] of this.#files) {
      if (toHex(hasher.digest()) !== files.signed.get(file)) {
        throw new Failed(`${file} is signed, but is not what the entries and context.jsonl give.`, {
          file,
        });
      }
      await files.requireUnchanged(file, size);
    }
    const file = [...files.signed.keys()].find(
      (name) => !SIGNED_FILES.includes(name) && !this.#files.has(name),
    );
    if (file !== undefined) {
      throw new Failed(`${file} is signed, but is no part of a bundle.`, { file });
    }
  }
}
