import type { KeptEnvelope } from "@/lib/audit/report/version";
import { fromBase64 } from "@/lib/core/base/bytes";
import { commitmentOf, SALT_SIZE } from "@/lib/core/crypto/commitment";
import { type EnvelopeLine, envelopeLine, laterEnvelopeLine } from "@/lib/core/protocol/bundle";
import { type InputFile, parseAs, parseJson, readLines } from "./read-text";
import { Failed, NeedsNewerVerifier, type Where } from "./verdict";

const FILE = "envelopes.jsonl";

/** Reads envelopes.jsonl in step with the entries, since both are in the log's order. */
export class EnvelopeWalk {
  readonly counts = { kept: 0, withheld: 0, erased: 0 };
  readonly #lines: AsyncGenerator<string, undefined>;
  #unknown: NeedsNewerVerifier | null = null;

  constructor(file: InputFile) {
    this.#lines = readLines(file);
  }

  /** Returns the envelope, unless the bundle leaves it out. */
  async expect(index: number, seal: { commitment: string }): Promise<KeptEnvelope | null> {
    const where = { file: FILE, entry: index };
    const { value: text } = await this.#lines.next();
    const line =
      text === undefined ? null : readLine(text, `The line of ${FILE} for entry ${index}`, where);
    if (line instanceof NeedsNewerVerifier) {
      this.#unknown ??= line;
      return null;
    }
    if (line?.index !== index) {
      throw new Failed(
        `${FILE} lacks the envelope of entry ${index}, or has another in its place.`,
        where,
      );
    }
    // A person who reads the file would take an extra or repeated field for part of what was
    // checked.
    if (JSON.stringify(line) !== text) {
      throw new Failed(
        `The line of ${FILE} for entry ${index} holds more than its envelope, or is not as a ` +
          "portal writes it.",
        where,
      );
    }
    this.counts[line.status] += 1;
    if (line.status !== "kept") return null;
    const salt = fromBase64(line.salt);
    if (salt?.length !== SALT_SIZE || commitmentOf(salt, line.envelope) !== seal.commitment) {
      throw new Failed(`The envelope in ${FILE} is not the one that entry ${index} sealed.`, where);
    }
    return { salt, text: line.envelope };
  }

  /** A status bears on no other check, so an unknown one is reported last, and hides no fault. */
  requireKnown(): void {
    if (this.#unknown) throw this.#unknown;
  }

  async finish(): Promise<void> {
    if (!(await this.#lines.next()).done) {
      throw new Failed(`${FILE} has a line that belongs to no entry.`, { file: FILE });
    }
  }
}

function readLine(text: string, what: string, where: Where): EnvelopeLine | NeedsNewerVerifier {
  try {
    return parseAs(envelopeLine, text, what, where);
  } catch (error) {
    const later = laterEnvelopeLine.safeParse(parseJson(text, what, where)).data;
    if (!later) throw error;
    return new NeedsNewerVerifier(`${what} has the status ${later.status}`);
  }
}
