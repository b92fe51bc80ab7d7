import { fromBase64 } from "@/lib/core/base/bytes";
import { commitmentOf, SALT_SIZE } from "@/lib/core/crypto/commitment";
import { envelopeLine } from "@/lib/core/protocol/bundle";
import type { Entry, EnvelopeSeal } from "@/lib/core/protocol/entries";
import { type InputFile, parseAs, readLines } from "./read-text";
import { Failed } from "./verdict";

const FILE = "envelopes.jsonl";

/**
 * The seal of an entry whose envelope belongs in a bundle: that of an action that was held or
 * denied, or would have been, and likewise of a task and its plan.
 */
export function bundledSeal(entry: Entry | null): EnvelopeSeal {
  if (entry?.type === "hold.opened") return entry.data.envelope;
  if (entry?.type === "decision.made") {
    return entry.data.verdict === "allow" && entry.data.observed === null
      ? null
      : entry.data.envelope;
  }
  if (entry?.type === "task.screened" || entry?.type === "task.planned") {
    return entry.data.status === "PLAN_READY" ? null : entry.data.envelope;
  }
  const isDecision =
    entry?.type === "decision.received" ||
    entry?.type === "decision.amended" ||
    entry?.type === "decision.conflicted";
  return isDecision && entry.data.reported.verdict !== "allow" ? entry.data.envelope : null;
}

/** Reads envelopes.jsonl in step with the entries, since both are in the log's order. */
export class EnvelopeWalk {
  readonly counts = { kept: 0, withheld: 0, erased: 0 };
  readonly #lines: AsyncGenerator<string, undefined>;

  constructor(file: InputFile) {
    this.#lines = readLines(file);
  }

  async expect(index: number, seal: NonNullable<EnvelopeSeal>): Promise<void> {
    const where = { file: FILE, entry: index };
    const { value: text } = await this.#lines.next();
    const line =
      text === undefined
        ? null
        : parseAs(envelopeLine, text, `The line of ${FILE} for entry ${index}`, where);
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
        `The line of ${FILE} for entry ${index} holds more than its envelope, or is not as a portal writes it.`,
        where,
      );
    }
    this.counts[line.status] += 1;
    if (line.status !== "kept") return;
    const salt = fromBase64(line.salt);
    if (salt?.length !== SALT_SIZE || commitmentOf(salt, line.envelope) !== seal.commitment) {
      throw new Failed(`The envelope in ${FILE} is not the one that entry ${index} sealed.`, where);
    }
  }

  async finish(): Promise<void> {
    if (!(await this.#lines.next()).done) {
      throw new Failed(`${FILE} has a line that belongs to no entry.`, { file: FILE });
    }
  }
}
