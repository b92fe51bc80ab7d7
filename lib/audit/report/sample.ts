import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { KnownHold } from "./hold-book";
import type { Report } from "./report-format";

const SAMPLE_SIZE = 10;
const LONGEST_STORY = 30;

interface HoldHistory {
  rank: string;
  hold: KnownHold;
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

  offer(hold: KnownHold, digest: string): void {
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

  tell(hold: KnownHold, line: string): void {
    const story = this.#stories.get(hold.id);
    if (story && ++story.entries <= LONGEST_STORY) story.lines.push(line);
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
