import type { Logged } from "@/lib/audit/report/report-format";
import { type Bytes, equalBytes, toHex } from "@/lib/core/base/bytes";
import { parseTime } from "@/lib/core/base/time";
import { canonicalJson } from "@/lib/core/crypto/canonical-json";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { appendLeaf, type Frontier, leafHash, rootOf } from "@/lib/core/crypto/merkle-tree";
import { entryTime } from "@/lib/core/protocol/bundle";
import { FIRST_PREV, readEntryValue } from "@/lib/core/protocol/entries";
import { parseJson } from "./read-text";
import { Failed, type Where } from "./verdict";

const FILE = "entries.jsonl";

/**
 * Follows a bundle's entries from its frontier to its checkpoint. An export walks its own entries
 * with it before it signs.
 */
export class ChainWalk {
  #previous: Logged | null = null;

  constructor(
    private readonly frontier: Frontier,
    private readonly head: TreeHead,
    private readonly period: { from: string; to: string },
  ) {}

  /** The tree so far. */
  get reached(): TreeHead {
    return { size: this.frontier.size, root: rootOf(this.frontier.hashes) };
  }

  get size(): number {
    return this.frontier.size;
  }

  /** Once it has finished, this is the entry after the period. */
  get last(): Logged | null {
    return this.#previous;
  }

  /** Returns the entry if it is in the period, and null for the one before it or after it. */
  step(line: string): Logged | null {
    const index = this.frontier.size;
    const where = { file: FILE, entry: index };
    const previous = this.#previous;
    if (index >= this.head.size) {
      throw new Failed(
        `${FILE} goes on after entry ${index - 1}, where the checkpoint ends.`,
        where,
      );
    }
    const { logged, prev, leaf } = readLogged(line, `Entry ${index} in ${FILE}`, where);
    if (logged.index !== index) {
      throw new Failed(
        `${FILE} has entry ${logged.index} where entry ${index} should be, so an entry is missing, repeated or out of order.`,
        where,
      );
    }
    if (previous ? prev !== previous.hash : index === 0 && prev !== FIRST_PREV) {
      throw new Failed(
        `Entry ${index} in ${FILE} does not link to ${previous ? `entry ${index - 1}, so one of the two was changed` : "the start of a log"}.`,
        { file: FILE, entry: previous?.index ?? 0 },
      );
    }
    if (previous && logged.time <= previous.time) {
      throw new Failed(`Entry ${index} in ${FILE} is not later than the one before it.`, where);
    }
    appendLeaf(this.frontier, leaf);
    this.#previous = logged;
    return this.#isInPeriod(logged, previous === null) ? logged : null;
  }

  finish(): void {
    const { size, root } = this.reached;
    if (size < this.head.size) {
      throw new Failed(
        `${FILE} ends before entry ${size}, but the checkpoint covers ${this.head.size} entries.`,
        { file: FILE, entry: size },
      );
    }
    if (!equalBytes(root, this.head.root)) {
      throw new Failed(
        `${FILE} and proof.json do not give the checkpoint's root, so entry ${size - 1} or the frontier was changed, or the chain was rewritten.`,
        { file: FILE, entry: size - 1 },
      );
    }
  }

  /** An entry on each side of the period shows that nothing was cut from either end. */
  #isInPeriod({ index, time }: Logged, isFirst: boolean): boolean {
    const { from, to } = this.period;
    const where = { file: FILE, entry: index };
    const isLast = index === this.head.size - 1;
    if (isFirst && index > 0 && time >= from) {
      throw new Failed(
        `${FILE} starts inside the period, at entry ${index}, so earlier entries may have been cut.`,
        where,
      );
    }
    if (isLast && time < to) {
      throw new Failed(
        `${FILE} ends before the period does, at entry ${index}, so later entries may have been cut.`,
        where,
      );
    }
    if ((!isFirst && time < from) || (!isLast && time >= to)) {
      throw new Failed(`Entry ${index} in ${FILE} lies outside the period.`, where);
    }
    return time >= from && time < to;
  }
}

/**
 * Only canonical JSON is taken, since a line with a repeated key could read differently in another
 * program.
 */
export function readLogged(
  line: string,
  what: string,
  where: Where,
): { logged: Logged; prev: string; leaf: Bytes } {
  const value = parseJson(line, what, where);
  try {
    const { frame, entry } = readEntryValue(value);
    const { index, time, clock, type, prev } = frame;
    const leaf = leafHash(line);
    if (
      isCanonical(line, value) &&
      isEntryTime(time) &&
      (clock === undefined || (isEntryTime(clock) && clock < time))
    ) {
      return { logged: { index, time, type, line, hash: toHex(leaf), entry }, prev, leaf };
    }
  } catch {
    // Reported below.
  }
  throw new Failed(`${what} is not an entry in canonical form.`, where);
}

function isEntryTime(time: string): boolean {
  return entryTime.safeParse(time).success && parseTime(time) !== null;
}

export function isCanonical(line: string, value: unknown): boolean {
  try {
    return canonicalJson(value) === line;
  } catch {
    // A lone surrogate, or a number out of range, has no canonical form.
    return false;
  }
}
