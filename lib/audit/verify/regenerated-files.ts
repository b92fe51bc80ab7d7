import type { AnyVersion } from "@/lib/audit/report/versions";
import { equalBytes, toHex, utf8 } from "@/lib/core/base/bytes";
import { type Hasher, sha256Hasher } from "@/lib/core/crypto/primitives";
import { SIGNED_FILES } from "@/lib/core/protocol/bundle";
import { readLines } from "./read-text";
import type { SignedFiles } from "./signed-files";
import { Failed } from "./verdict";

const BYTE_ORDER_MARK = /^\uFEFF/;

/** A file's size and hash, so that memory does not grow with it. */
class Fingerprint {
  size = 0;
  readonly hasher: Hasher = sha256Hasher();

  add(text: string): void {
    const bytes = utf8(text);
    this.size += bytes.length;
    this.hasher.update(bytes);
  }
}

/** The report and the CSV files as the entries give them. */
export class RegeneratedFiles {
  readonly #files = new Map<string, Fingerprint>();

  constructor(
    private readonly signed: SignedFiles,
    private readonly wording: AnyVersion["wording"],
  ) {}

  write(name: string, text: string): void {
    const file = this.#files.get(name) ?? new Fingerprint();
    this.#files.set(name, file);
    // A file with wording is compared as decoded lines, which have no byte order mark.
    file.add(this.#hasWording(name) ? text.replace(BYTE_ORDER_MARK, "") : text);
  }

  async requireEqual(): Promise<void> {
    for (const [file, expected] of this.#files) {
      if (await this.#isEqual(file, expected)) continue;
      throw new Failed(`${file} is signed, but is not what the entries and context.jsonl give.`, {
        file,
      });
    }
    for (const file of this.signed.signed.keys()) {
      if (!SIGNED_FILES.includes(file) && !this.#files.has(file)) {
        throw new Failed(`${file} is signed, but is no part of a bundle.`, { file });
      }
    }
  }

  #hasWording(name: string): boolean {
    return this.wording?.files.test(name) ?? false;
  }

  async #isEqual(name: string, expected: Fingerprint): Promise<boolean> {
    const digest = expected.hasher.digest();
    if (!this.wording?.files.test(name)) {
      if (toHex(digest) !== this.signed.signed.get(name)) return false;
      await this.signed.requireUnchanged(name, expected.size);
      return true;
    }
    const found = new Fingerprint();
    for await (const line of readLines(this.signed.get(name))) {
      found.add(`${this.wording.blank(line.replace(BYTE_ORDER_MARK, ""))}\n`);
      if (found.size > expected.size) return false;
    }
    await this.signed.requireUnchanged(name);
    return equalBytes(found.hasher.digest(), digest);
  }
}
