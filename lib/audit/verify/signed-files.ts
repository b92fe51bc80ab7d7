import { REPORT_VERSION } from "@/lib/audit/report/report-format";
import { fromUtf8, toHex } from "@/lib/core/base/bytes";
import { parseTime } from "@/lib/core/base/time";
import { openDsse } from "@/lib/core/crypto/dsse";
import { sha256Hasher } from "@/lib/core/crypto/primitives";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import {
  dsseEnvelope,
  type Predicate,
  PREDICATE_TYPE,
  SIGNED_FILES,
  statement,
} from "@/lib/core/protocol/bundle";
import { type InputFile, isJunkFile, MIB, parseAs, parseJson, readText } from "./read-text";
import { keyWords } from "./trust";
import { CannotCheck, Failed } from "./verdict";

const ATTESTATION = "attestation.json";

/** A bundle's files, and the signed list of their hashes. */
export class SignedFiles {
  readonly #hashes = new Map<string, string>();

  private constructor(
    private readonly files: Map<string, InputFile>,
    readonly signed: Map<string, string>,
    readonly predicate: Predicate,
    readonly key: NoteVerifier,
  ) {}

  static async open(found: InputFile[], keys: NoteVerifier[]): Promise<SignedFiles> {
    const files = byName(found);
    const where = { file: ATTESTATION };
    const attestation = files.get(ATTESTATION);
    if (!attestation) {
      throw new Failed(
        `${ATTESTATION} is missing. A bundle has its files at the top, or in one folder.`,
        where,
      );
    }
    const envelope = parseAs(dsseEnvelope, await readText(attestation, MIB), ATTESTATION, where);
    const key = keys.find((candidate) => openDsse(envelope, candidate));
    const payload = key && openDsse(envelope, key);
    if (!key || !payload) {
      const claimed = envelope.signatures[0]?.keyid ?? "";
      const isOtherKey =
        /^[0-9a-f]{8}$/.test(claimed) && keys.every(({ keyId }) => toHex(keyId) !== claimed);
      const hint = isOtherKey
        ? ` It names the key id ${claimed}: if the log's key was rotated, get that key from its operator.`
        : "";
      throw new Failed(
        `${ATTESTATION} is not signed by ${keyWords(keys)}. It was changed, or belongs to another log or key.${hint}`,
        where,
      );
    }
    const [text, what] = [fromUtf8(payload) ?? "", `The statement in ${ATTESTATION}`];
    requireKnownVersion(parseJson(text, what, where));
    const { subject, predicate } = parseAs(statement, text, what, where);
    const signed = new Map(subject.map(({ name, digest }) => [name, digest.sha256]));
    const { origin, from, to } = predicate;
    if (signed.size !== subject.length) {
      throw new Failed(`${ATTESTATION} lists a file twice.`, where);
    }
    if (predicate.report_version !== REPORT_VERSION) {
      throw new Failed(`${ATTESTATION} names a version of the report that there never was.`, where);
    }
    if (origin !== key.name) {
      throw new Failed(`${ATTESTATION} names another log than its key's.`, where);
    }
    if (parseTime(from) === null || parseTime(to) === null || from >= to) {
      throw new Failed(`${ATTESTATION} names a period that is empty or does not exist.`, where);
    }
    for (const file of [...SIGNED_FILES, ...signed.keys()]) {
      if (!files.has(file)) throw new Failed(`${file} is missing.`, { file });
    }
    for (const file of files.keys()) {
      if (file !== ATTESTATION && !signed.has(file)) {
        throw new Failed(
          `${file} is not listed in ${ATTESTATION}, so it is no part of the signed bundle.`,
          { file },
        );
      }
    }
    return new SignedFiles(files, signed, predicate, key);
  }

  /**
   * The file, hashed as it is read, so that the bytes that are checked are the bytes that were
   * signed.
   */
  get(name: string): InputFile {
    const file = this.files.get(name);
    if (!file) throw new Failed(`${name} is missing.`, { file: name });
    const hashes = this.#hashes;
    async function* chunks(source: InputFile): AsyncGenerator<Uint8Array> {
      const hasher = sha256Hasher();
      for await (const chunk of source.chunks()) {
        hasher.update(chunk);
        yield chunk;
      }
      hashes.set(name, toHex(hasher.digest()));
    }
    return { ...file, chunks: () => chunks(file) };
  }

  /** Reads the file if nothing has yet. */
  async requireUnchanged(name: string, limit: number = Infinity): Promise<void> {
    const file = this.get(name);
    if (file.size <= limit && !this.#hashes.has(name)) {
      for await (const chunk of file.chunks()) void chunk;
    }
    if (this.#hashes.get(name) !== this.signed.get(name)) {
      throw new Failed(`${name} was changed: its SHA-256 is not the one in ${ATTESTATION}.`, {
        file: name,
      });
    }
  }
}

/**
 * Comes before every check of its form, since a later version may have other fields and files, and
 * that is no damage.
 */
function requireKnownVersion(signed: unknown): void {
  const { predicateType, predicate } = Object(signed) as {
    predicateType?: unknown;
    predicate?: { report_version?: unknown } | null;
  };
  const version = predicate?.report_version;
  if (
    typeof predicateType === "string" &&
    predicateType !== PREDICATE_TYPE &&
    /^urn:holdpoint:attestation:v[1-9]\d{0,3}$/.test(predicateType)
  ) {
    throw new CannotCheck(
      `The bundle is of the type ${predicateType}, and this verifier knows ${PREDICATE_TYPE}. Use a newer verifier.`,
    );
  }
  if (
    predicateType === PREDICATE_TYPE &&
    typeof version === "number" &&
    Number.isInteger(version) &&
    version > REPORT_VERSION
  ) {
    throw new CannotCheck(
      `The bundle's report is version ${version}, and this verifier knows version ${REPORT_VERSION}. Use a newer verifier.`,
    );
  }
}

/**
 * Sets aside what unzipping and zipping again adds: one wrapping folder, and the litter of macOS.
 */
function byName(found: InputFile[]): Map<string, InputFile> {
  const real = found
    .map((file) => ({ ...file, name: file.name.replace(/^\.\//, "") }))
    .filter(({ name }) => !isJunkFile(name));
  const folder = /^[^/]+\//.exec(real[0]?.name ?? "")?.[0] ?? "";
  const wrapper = real.every(({ name }) => name.startsWith(folder)) ? folder : "";
  const files = new Map<string, InputFile>();
  for (const file of real) {
    const name = file.name.slice(wrapper.length);
    if (files.has(name)) throw new Failed(`${name} is in the bundle twice.`, { file: name });
    files.set(name, { ...file, name });
  }
  return files;
}
