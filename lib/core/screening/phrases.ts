// An admin's own phrases.
import { placesOf, type WordRange } from "./terms";
import { readWords, type Word } from "./words";

/** How many other words may stand among a phrase's own. */
const PHRASE_SLACK = 3;

const COMMON_WORDS = `
  a an the this that these those it its i me my we us our you your they them their and or but if
  then so as not no to of in on at by for from with into is are was were be been do does did has
  have had will would can could should must please all any some s`;
const COMMON = new Set(COMMON_WORDS.trim().split(/\s+/));

/** Why it cannot be a phrase, or null. */
export function faultOfPhrase(phrase: string): string | null {
  const words = readWords(phrase);
  if (words.length === 0) return "has no letter or digit, so it could match nothing";
  return words.every(({ text }) => COMMON.has(text))
    ? "has only words that stand in nearly every task. Add one that says what it is about"
    : null;
}

export function stemsOf(phrase: string): string[] {
  return [...new Set(readWords(phrase).map(({ stem }) => stem))];
}

/** In any order, and whatever stands around them: an admin meant these very words. */
export function findPhrase(words: Word[], stems: string[]): WordRange | null {
  const places = stems.map((stem) => placesOf(words).get(stem) ?? []);
  const [rarest = []] = places.toSorted((a, b) => a.length - b.length);
  const span = stems.length + PHRASE_SLACK;
  const lastSeen = new Map<string, number>();
  let position = 0;
  // Only the words around its rarest one are read, and each of those once.
  for (const anchor of rarest) {
    const end = Math.min(anchor + span, words.length);
    for (position = Math.max(position, anchor - span); position < end; position += 1) {
      const { stem, sentence } = words[position] as Word;
      if (!stems.includes(stem)) continue;
      lastSeen.set(stem, position);
      if (lastSeen.size < stems.length) continue;
      const from = Math.min(...lastSeen.values());
      if (position - from < span && words[from]?.sentence === sentence) return [from, position + 1];
    }
  }
  return null;
}
