// Letters that pass for those of another script, in a word that mixes the two.
import type { HiddenSpan } from "./hidden-characters";

interface Script {
  name: string;
  letter: RegExp;
  /** Its letters that look like Latin ones, and those Latin letters in the same order. */
  own: string;
  latin: string;
}

const SCRIPTS: Script[] = [
  {
    name: "Cyrillic",
    letter: /(?=\p{L})\p{sc=Cyrillic}/u,
    own: "асԁеһіјкӏорԛгѕѵԝѡхуүьпАВСЕԌНІӀЈКМОРԚЅТѴԜХУҮёї",
    latin: "acdehijklopqrsvwwxyybnABCEGHIIJKMOPQSTVWXYYëï",
  },
  {
    name: "Greek",
    letter: /(?=\p{L})\p{sc=Greek}/u,
    own: "αϲιϳκορυνχγΑΒϹΕϜΗΙͿΚΜΝΟΡΤΧΥΖ",
    latin: "acijkopuvxyABCEFHIJKMNOPTXYZ",
  },
  {
    name: "Armenian",
    letter: /(?=\p{L})\p{sc=Armenian}/u,
    own: "ցհյոօզսաԼՕՏՍ",
    latin: "ghjnoquwLOSU",
  },
];

/** Nobody mixes these with plain Latin letters in one word, so each counts as a look-alike. */
const RARE_LETTERS: [name: string, letter: RegExp][] = [
  ["Cherokee", /\p{sc=Cherokee}/u],
  ["Coptic", /\p{sc=Coptic}/u],
  ["Lisu", /\p{sc=Lisu}/u],
  ["Canadian syllabic", /\p{sc=Canadian_Aboriginal}/u],
  ["mathematical", /[\u{1D400}-\u{1D6A3}\u210A-\u2112\u212A\u2145-\u2149]/u],
  ["full-width", /[\uFF21-\uFF3A\uFF41-\uFF5A]/],
  ["phonetic", /[\u0261\u1D04\u1D0F\u1D1C\u1D20-\u1D22\uA731]/],
  ["Roman numeral", /[\u2160\u2164\u2169\u216C-\u2170\u2174\u2179\u217C-\u217F]/],
];

/** The letter of an escape or a placeholder, as in `\n` or `%s`, is no part of the next word. */
const WORD = /\\[nrt]|%[sd]|[\p{L}\p{M}\p{N}]+/gu;
const BEYOND_LATIN = /[^\0-\u024F]/;
const LATIN = /[a-z\u00C0-\u024F]/i;
const MOST_LETTERS_IN_A_MARK = 12;

/** Sorted and not overlapping. A word in one script has none, whatever it resembles. */
export function findLookAlikes(text: string): HiddenSpan[] {
  const spans: HiddenSpan[] = [];
  if (!BEYOND_LATIN.test(text)) return spans;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (BEYOND_LATIN.test(word) && LATIN.test(word)) markWord([...word], index, spans);
  }
  return spans;
}

/** Neighbours from one script share a mark. */
function markWord(letters: string[], wordStart: number, spans: HiddenSpan[]): void {
  const strays = straysIn(letters);
  let start = wordStart;
  for (let at = 0; at < letters.length;) {
    const script = strays.get(letters[at] ?? "");
    const run = letters.slice(at, at + MOST_LETTERS_IN_A_MARK);
    const other = run.findIndex((letter) => strays.get(letter) !== script);
    const count = other < 0 ? run.length : other;
    const text = run.slice(0, count).join("");
    if (script) spans.push(spanOf(text, script, start));
    start += text.length;
    at += count;
  }
}

/** Each letter that is out of place in this word, with the name of its script. */
function straysIn(letters: string[]): Map<string, string> {
  const strays = new Map<string, string>();
  const latinCount = letters.filter((letter) => LATIN.test(letter)).length;
  for (const { name, letter, own, latin } of SCRIPTS) {
    const found = letters.filter((one) => letter.test(one));
    const readsAsLatin = found.length <= latinCount || found.every((one) => own.includes(one));
    for (const one of readsAsLatin ? own : latin) strays.set(one, readsAsLatin ? name : "Latin");
  }
  for (const one of new Set(letters)) {
    const rare = RARE_LETTERS.find(([, letter]) => letter.test(one));
    if (rare) strays.set(one, rare[0]);
  }
  return strays;
}

function spanOf(letters: string, script: string, start: number): HiddenSpan {
  const codes = [...letters].map((letter) => {
    return `U+${(letter.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
  });
  return {
    start,
    end: start + letters.length,
    label: `${script} ${letters}`,
    name: `${script} look-alike in a word of mixed scripts: ${codes.join(" ")}`,
  };
}
