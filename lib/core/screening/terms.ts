import { readWords, type Word } from "./words";

/** From the first word up to the one after the last. */
export type WordRange = [from: number, to: number];

/** Every stem that a built-in term has. */
export const vocabulary = new Set<string>();

/** Several ways of saying one thing, each in any inflection. */
export class Term {
  readonly #byFirstStem = new Map<string, string[][]>();
  readonly #lengths = new WeakMap<Word[], Uint8Array>();

  /** Each list is of phrases with commas between them. */
  constructor(...lists: string[]) {
    for (const phrase of lists.flatMap((list) => list.split(","))) {
      const stems = readWords(phrase).map((word) => word.stem);
      for (const one of stems) vocabulary.add(one);
      const [first = ""] = stems;
      this.#byFirstStem.set(
        first,
        [...(this.#byFirstStem.get(first) ?? []), stems].sort((a, b) => b.length - a.length),
      );
    }
  }

  /** How many words its longest phrase takes up at `position`, or 0. */
  lengthAt(words: Word[], position: number): number {
    return this.#lengthsIn(words)[position] ?? 0;
  }

  find(words: Word[], [from, to]: WordRange = [0, words.length]): WordRange[] {
    const lengths = this.#lengthsIn(words);
    const found: WordRange[] = [];
    const end = Math.min(to, words.length);
    let position = Math.max(from, 0);
    while (position < end) {
      const length = lengths[position] ?? 0;
      if (length > 0) found.push([position, position + length]);
      position += Math.max(length, 1);
    }
    return found;
  }

  /** Whether a phrase of it starts in that range. */
  isIn(words: Word[], [from, to]: WordRange): boolean {
    const lengths = this.#lengthsIn(words);
    for (let position = Math.max(from, 0); position < to; position += 1) {
      if (lengths[position]) return true;
    }
    return false;
  }

  /** Worked out once for a task, because the rules ask about the same words many times. */
  #lengthsIn(words: Word[]): Uint8Array {
    const known = this.#lengths.get(words);
    if (known) return known;
    const lengths = new Uint8Array(words.length);
    const places = placesOf(words);
    for (const [first, phrases] of this.#byFirstStem) {
      const possible = phrases.filter((stems) => stems.every((one) => places.has(one)));
      if (possible.length === 0) continue;
      for (const position of places.get(first) ?? []) {
        const isHere = (stems: string[]): boolean =>
          stems.every(
            (one, offset) =>
              words[position + offset]?.stem === one &&
              words[position + offset]?.sentence === words[position]?.sentence,
          );
        lengths[position] = possible.find(isHere)?.length ?? 0;
      }
    }
    this.#lengths.set(words, lengths);
    return lengths;
  }
}

const knownPlaces = new WeakMap<Word[], Map<string, number[]>>();

/** Where each stem stands, in order. */
export function placesOf(words: Word[]): Map<string, number[]> {
  const known = knownPlaces.get(words);
  if (known) return known;
  const places = new Map<string, number[]>();
  for (const [position, { stem }] of words.entries()) {
    const positions = places.get(stem) ?? [];
    positions.push(position);
    places.set(stem, positions);
  }
  knownPlaces.set(words, places);
  return places;
}

/** Those of `ranges`, which are in order, that start in this one. */
export function within(ranges: WordRange[], [from, to]: WordRange): WordRange[] {
  const countBefore = (position: number): number => {
    let low = 0;
    let high = ranges.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ranges[middle]?.[0] ?? 0) < position) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return ranges.slice(countBefore(from), countBefore(to));
}
