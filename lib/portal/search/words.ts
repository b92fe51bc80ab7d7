// What the index keeps of a text, and what a search asks of it. Whatever a search finds from the
// start of a word, the index must offer.

const LONGEST_WORD = 24;
/** Outside ASCII each letter counts as a word, since not every script has spaces. */
const WORD = /[a-z\d]+|[\p{L}\p{N}]/gu;
const HUMP = /(?<=[a-z\d])[A-Z][A-Za-z\d]{0,23}/y;

export function queryWords(text: string): string[] {
  return (text.toLowerCase().match(WORD) ?? []).map((word) => word.slice(0, LONGEST_WORD));
}

/** A capital inside a word starts one too, as in DeleteBucket. */
export function indexedWords(text: string): string[] {
  const words = queryWords(text);
  for (const { index } of text.matchAll(/[A-Z]/g)) {
    HUMP.lastIndex = index;
    words.push(...(HUMP.exec(text)?.map((hump) => hump.toLowerCase()) ?? []));
  }
  return words;
}

/** Stands for a filter's value, such as a gate or a verdict. No text gives such a word. */
export function filterWord(value: string): string {
  return `=${queryWords(value)
    .join("")
    .slice(0, 2 * LONGEST_WORD)}`;
}
