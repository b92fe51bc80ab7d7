import { hasCue } from "./find-places";

/** As long as the longest script that is parsed, so that such a script is always searched whole. */
const MOST_SEARCHED = 131_072;

/**
 * Bounds the time that one text, or all the texts of an envelope, can take. Only lines that hint at
 * a secret are slow to search, so only their characters count.
 */
export class SearchBudget {
  #left = MOST_SEARCHED;

  /** Spends on the text, and returns the length of its beginning that may be searched. */
  spendOn(text: string): number {
    if (!hasCue(text)) return text.length;
    for (const { 0: line, index } of text.matchAll(/(?:\\\n|.){1,65536}/g)) {
      if (!hasCue(line)) continue;
      // A cut within a word could leave half of a secret that is no longer known for one.
      if (line.length > this.#left) return endOfWords(text, index);
      this.#left -= line.length;
    }
    return text.length;
  }
}

function endOfWords(text: string, before: number): number {
  if (before === 0) return 0;
  return Math.max(text.lastIndexOf("\n", before - 1), text.lastIndexOf(" ", before - 1)) + 1;
}
