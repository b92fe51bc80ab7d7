import { equalBytes } from "@/lib/core/base/bytes";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { appendLeaf, type Frontier, rootOf } from "@/lib/core/crypto/merkle-tree";
import { FIRST_PREV } from "@/lib/core/protocol/entries";
import { type ReadLine, readLogged } from "./read-logged";
import { Failed } from "./verdict";

const FILE = "entries.jsonl";

/**
 * Follows a bundle's entries from its frontier to its checkpoint. An export walks its own entries
 * with it before it signs.
 */
export class ChainWalk {
  #previous: ReadLine | null = null;
  /** The entries start with a grant, and so may have more than one from before the period. */
  #hasLeadIn = false;

  constructor(
    private readonly frontier: Frontier,
    private readonly head: TreeHead,
    private readonly period: { from: string; to: string },
  ) {}

  /** The tree so far. */
  get reached(): TreeHead {
    return { size: this.frontier.size, root: rootOf(this.frontier.hashes) };
  }

  /** The latest entry, if it is from before the period. */
  get leadIn(): ReadLine | null {
    return this.#previous && this.#previous.time < this.period.from ? this.#previous : null;
  }

  get size(): number {
    return this.frontier.size;
  }

  /** The latest entry. Once it has finished, this is the one after the period. */
  get last(): ReadLine | null {
    return this.#previous;
  }

  /** Returns the entry if it is in the period, and null for one before it or after it. */
  step(line: string): ReadLine | null {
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
        `${FILE} has entry ${logged.index} where entry ${index} should be, so an entry is ` +
          "missing, repeated or out of order.",
        where,
      );
    }
    if (previous && prev !== previous.hash) {
      throw new Failed(
        `Entry ${index} in ${FILE} does not link to entry ${index - 1}, ` +
          "so one of the two was changed.",
        { file: FILE, entry: previous.index },
      );
    }
    if (index === 0 && prev !== FIRST_PREV) {
      throw new Failed(`Entry 0 in ${FILE} does not link to the start of a log.`, where);
    }
    if (previous && logged.time <= previous.time) {
      throw new Failed(`Entry ${index} in ${FILE} is not later than the one before it.`, where);
    }
    appendLeaf(this.frontier, leaf);
    this.#previous = logged;
    if (!previous) this.#hasLeadIn = logged.type === "grant.given";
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
        `${FILE} and proof.json do not give the checkpoint's root, so entry ${size - 1} or ` +
          "the frontier was changed, or the chain was rewritten.",
        { file: FILE, entry: size - 1 },
      );
    }
  }

  /** An entry on each side of the period shows that nothing was cut from either end. */
  #isInPeriod({ index, time }: ReadLine, isFirst: boolean): boolean {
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
    if ((!isFirst && !this.#hasLeadIn && time < from) || (!isLast && time >= to)) {
      throw new Failed(`Entry ${index} in ${FILE} lies outside the period.`, where);
    }
    return time >= from && time < to;
  }
}
