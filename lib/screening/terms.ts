import { readWords, type Word } from "./words";

/** From the first word up to the one after the last. */
export type Stretch = [from: number, to: number];

/** Every stem that a built-in term has. */
export const vocabulary = new Set<string>();

/** Several ways of saying one thing, each in any inflection. */
export class Term {
  readonly #byFirstStem = new Map<string, string[][]>();

  /** Each list is of phrases with commas between them. */
  constructor(...lists: string[]) {
    for (const phrase of lists.flatMap((list) => list.split(","))) {
      const stems = readWords(phrase).map((word) => word.stem);
      for (const one of stems) vocabulary.add(one);
      const [first = ""] = stems;
      this.#byFirstStem.set(first, [...(this.#byFirstStem.get(first) ?? []), stems].sort((a, b) => b.length - a.length));
    }
  }

  /** How many words its longest phrase takes up at `position`, or 0. */
  lengthAt(words: Word[], position: number): number {
    const first = words[position];
    const isHere = (stems: string[]): boolean => stems.every((one, offset) => words[position + offset]?.stem === one && words[position + offset]?.sentence === first?.sentence);
    return (first && this.#byFirstStem.get(first.stem)?.find(isHere)?.length) ?? 0;
  }

  find(words: Word[], [from, to]: Stretch = [0, words.length]): Stretch[] {
    const found: Stretch[] = [];
    for (let position = Math.max(from, 0); position < Math.min(to, words.length); position += 1) {
      const length = this.lengthAt(words, position);
      if (length > 0) found.push([position, position + length]);
      position += Math.max(length - 1, 0);
    }
    return found;
  }
}
