import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { Report, SampledHold } from "./report-format";

const SAMPLE_SIZE = 10;
const LONGEST_STORY = 30;

/** A hold's `outcome` is read only at the end, so it may still change after it is offered. */
interface Candidate {
  id: string;
  openedIndex: number;
  outcome: Exclude<SampledHold["outcome"], "open"> | null;
}

interface HoldHistory {
  rank: string;
  hold: Candidate;
  digest: string;
  lines: string[];
  entries: number;
}

/**
 * The holds with the lowest SHA-256 of the root and their digest. The root covers every hold, so
 * none can be made to miss the sample.
 */
export class Sample {
  readonly #stories = new Map<string, HoldHistory>();
  #population = 0;

  constructor(private readonly root: string) {}

  offer(hold: Candidate, digest: string): void {
    this.#stories.set(hold.id, {
      rank: toHex(sha256(this.root, digest)),
      hold,
      digest,
      lines: [],
      entries: 0,
    });
    this.#population += 1;
    const [dropped] = this.#ranked().slice(SAMPLE_SIZE);
    if (dropped) this.#stories.delete(dropped.hold.id);
  }

  tell(hold: Candidate, line: string): void {
    const story = this.#stories.get(hold.id);
    if (!story) return;
    story.entries += 1;
    if (story.entries <= LONGEST_STORY) story.lines.push(line);
  }

  finish(): Report["sample"] {
    const stories = this.#ranked().sort((a, b) => a.hold.openedIndex - b.hold.openedIndex);
    return {
      population: this.#population,
      holds: stories.map(({ hold, digest, lines, entries }) => ({
        hold: hold.id,
        digest,
        outcome: hold.outcome ?? "open",
        story: lines,
        story_entries: entries,
      })),
    };
  }

  #ranked(): HoldHistory[] {
    return [...this.#stories.values()].sort((a, b) => (a.rank < b.rank ? -1 : 1));
  }
}
