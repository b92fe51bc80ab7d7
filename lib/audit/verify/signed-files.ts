import { type AnyVersion, NEWEST_VERSION, reportVersions } from "@/lib/audit/report/versions";
import { fromUtf8, toHex } from "@/lib/core/base/bytes";
import { parseTime } from "@/lib/core/base/time";
import { openDsse } from "@/lib/core/crypto/dsse";
import { sha256Hasher } from "@/lib/core/crypto/primitives";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import {
  anyStatement,
  dsseEnvelope,
  type Predicate,
  PREDICATE_TYPE,
  SIGNED_FILES,
  type Statement,
  statement,
} from "@/lib/core/protocol/bundle";
import { type InputFile, isJunkFile, MIB, parseAs, parseJson, readText } from "./read-text";
import { keyWords } from "./trust";
import { Failed, NeedsNewerVerifier } from "./verdict";

const ATTESTATION = "attestation.json";
const WHERE = { file: ATTESTATION };

export interface Attestation {
  files: SignedFiles;
  predicate: Predicate;
  version: AnyVersion;
  key: NoteVerifier;
}

/** Checks the signature over a bundle's list of files, and that exactly those are here. */
export async function openAttestation(
  found: InputFile[],
  keys: NoteVerifier[],
): Promise<Attestation> {
  const named = byName(found);
  const { text, key } = await openStatement(named.get(ATTESTATION), keys);
  const what = `The statement in ${ATTESTATION}`;
  await requireKnownVersion(parseJson(text, what, WHERE), named);
  const { subject, predicate } = parseAs(statement, text, what, WHERE);
  const { origin, from, to } = predicate;
  const version = reportVersions.get(predicate.report_version);
  if (!version) {
    throw new Failed(`${ATTESTATION} names a version of the report that there never was.`, WHERE);
  }
  if (origin !== key.name) {
    throw new Failed(`${ATTESTATION} names another log than its key's.`, WHERE);
  }
  if (parseTime(from) === null || parseTime(to) === null || from >= to) {
    throw new Failed(`${ATTESTATION} names a period that is empty or does not exist.`, WHERE);
  }
  return { files: new SignedFiles(named, subject, SIGNED_FILES), predicate, version, key };
}

async function openStatement(
  file: InputFile | undefined,
  keys: NoteVerifier[],
): Promise<{ text: string; key: NoteVerifier }> {
  if (!file) {
    throw new Failed(
      `${ATTESTATION} is missing. A bundle has its files at the top, or in one folder.`,
      WHERE,
    );
  }
  const envelope = parseAs(dsseEnvelope, await readText(file, MIB), ATTESTATION, WHERE);
  for (const key of keys) {
    const payload = openDsse(envelope, key);
    if (payload) return { text: fromUtf8(payload) ?? "", key };
  }
  const claimed = envelope.signatures[0]?.keyid ?? "";
  const isOtherKey =
    /^[0-9a-f]{8}$/.test(claimed) && keys.every(({ keyId }) => toHex(keyId) !== claimed);
  const hint = isOtherKey
    ? ` It names the key id ${claimed}: if the log's key was rotated, get that key from its operator.`
    : "";
  throw new Failed(
    `${ATTESTATION} is not signed by ${keyWords(keys)}. ` +
      `It was changed, or belongs to another log or key.${hint}`,
    WHERE,
  );
}

/** A bundle's files, and the signed list of their hashes. */
export class SignedFiles {
  readonly #hashes = new Map<string, string>();

  /** Each file's SHA-256, by its name. */
  readonly signed: Map<string, string>;

  constructor(
    private readonly files: Map<string, InputFile>,
    subject: Statement["subject"],
    required: string[],
  ) {
    this.signed = new Map(subject.map(({ name, digest }) => [name, digest.sha256]));
    if (this.signed.size !== subject.length) {
      throw new Failed(`${ATTESTATION} lists a file twice.`, WHERE);
    }
    for (const file of [...required, ...this.signed.keys()]) {
      if (!files.has(file)) throw new Failed(`${file} is missing.`, { file });
    }
    for (const file of files.keys()) {
      if (file !== ATTESTATION && !this.signed.has(file)) {
        throw new Failed(
          `${file} is not listed in ${ATTESTATION}, so it is no part of the signed bundle.`,
          { file },
        );
      }
    }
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

  async requireAllUnchanged(): Promise<void> {
    for (const name of this.signed.keys()) await this.requireUnchanged(name);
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
 * This comes before every check of the statement's form, since a later version may have other
 * fields and files. A file that was changed after it was signed fails in any version.
 */
async function requireKnownVersion(value: unknown, files: Map<string, InputFile>): Promise<void> {
  const signed = anyStatement.safeParse(value).data;
  const later = signed && laterVersion(signed.predicateType, signed.predicate.report_version);
  if (!signed || !later) return;
  await new SignedFiles(files, signed.subject, []).requireAllUnchanged();
  throw new NeedsNewerVerifier(later);
}

function laterVersion(type: string, version: unknown): string | null {
  if (type !== PREDICATE_TYPE) {
    const isOurs = /^urn:holdpoint:attestation:v[1-9]\d{0,3}$/.test(type);
    return isOurs ? `The bundle is of the type ${type}` : null;
  }
  const isLater = Number.isInteger(version) && Number(version) > NEWEST_VERSION;
  return isLater ? `The bundle's report is version ${version}` : null;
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
