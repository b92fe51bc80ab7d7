// A task as a model would read it: word by word, whatever the letter case, accents, look-alike
// letters or hidden characters.
import { stem } from "./stem";

export interface Word {
  /** In lower case and without accents, but still inflected. */
  text: string;
  stem: string;
  /** Where it stands in the task as it was written. */
  start: number;
  end: number;
  sentence: number;
  /** A comma, a colon, a bracket or a line break stands before it. */
  isAfterPause: boolean;
}

const LOOK_ALIKES = new Map(
  [
    ..."аaвbсcԁdеeһhнhіiјjкkӏlмmоoрpԛqѕsтtѵvԝwхxуyαaβbεeηnιiκkνvοoρpτtυuχxıiɑaɡgłløođd".matchAll(
      /(.)(.)/gu,
    ),
  ].map(([, from, to]) => [from, to]),
);
const TAGS = { first: 0xe0020, last: 0xe007e, offset: 0xe0000 };
/** Stands where a hidden character was, which may have split a word or joined two. */
const HIDDEN = "\0";
/** These scripts put no spaces between words, so each character counts as one. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = new RegExp(
  [
    String.raw`(?<![\p{L}\p{N}])\.env\b`,
    UNSPACED,
    String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}]|\0|(?<=\p{L})'(?=t\b))+`,
  ].join("|"),
  "gu",
);
const SENTENCE_END = /[.!?;]['")\]]*\s|\n\s*(\n|[-*•]\s)|[。！？]/;
/** The most letters by which a word differs from its stem. */
const LONGEST_ENDING = 6;
/** As in "ﬃ". A few characters unfold into whole phrases, which would multiply the work. */
const LONGEST_LIGATURE = 3;

/** `known` are the stems that some rule looks for. */
export function readWords(task: string, known: string[] = []): Word[] {
  const { normalised, starts, ends } = normalise(task);
  const lexicon = lexiconOf(normalised.includes(HIDDEN) ? known : []);
  const words: Word[] = [];
  let sentence = 0;
  let last = 0;
  for (const { 0: run, index } of normalised.matchAll(WORD)) {
    const gap = normalised.slice(last, index);
    if (SENTENCE_END.test(gap)) sentence += 1;
    let isAfterPause = /[,:()\n—–]|\s-\s|&&/.test(gap);
    for (const { text, from, to } of piecesOf(run, lexicon)) {
      const spelled = text === ".env" ? "dotenv" : text.replace("'", "");
      words.push({
        text: spelled,
        stem: stem(spelled),
        start: starts[index + from] ?? 0,
        end: ends[index + to - 1] ?? 0,
        sentence,
        isAfterPause,
      });
      isAfterPause = false;
    }
    last = index + run.length;
  }
  return words;
}

function normalise(task: string): { normalised: string; starts: number[]; ends: number[] } {
  let normalised = "";
  let position = 0;
  const starts: number[] = [];
  const ends: number[] = [];
  let wasTag = false;
  for (const character of task) {
    const point = character.codePointAt(0) ?? 0;
    // Tag characters are invisible copies of ASCII, which models do read.
    const isTag = point >= TAGS.first && point <= TAGS.last;
    const plain: string =
      (isTag === wasTag ? "" : HIDDEN) +
      normaliseCharacter(isTag ? String.fromCodePoint(point - TAGS.offset) : character);
    for (let unit = 0; unit < plain.length; unit += 1) {
      starts.push(position);
      ends.push(position + character.length);
    }
    normalised += plain;
    position += character.length;
    wasTag = isTag;
  }
  return { normalised, starts, ends };
}

/** A hidden character becomes \0. */
export function normaliseCharacter(character: string): string {
  if (character >= " " && character <= "~") return character.toLowerCase();
  if (/\s/.test(character) && character !== "\ufeff") return character;
  if (/[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/u.test(character)) return HIDDEN;
  const letters = character
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace("’", "'");
  return letters.length > LONGEST_LIGATURE ? character : (LOOK_ALIKES.get(letters) ?? letters);
}

interface Lexicon {
  stems: Set<string>;
  beginnings: Set<string>;
}

function lexiconOf(stems: string[]): Lexicon {
  return {
    stems: new Set(stems),
    beginnings: new Set([
      "",
      ...stems.flatMap((one) =>
        Array.from({ length: one.length }, (_, last) => one.slice(0, last + 1)),
      ),
    ]),
  };
}

interface Piece {
  text: string;
  from: number;
  to: number;
}

/**
 * Fragments between hidden characters are joined into the longest word that a rule knows, and the
 * rest stay together.
 */
function piecesOf(run: string, lexicon: Lexicon): Piece[] {
  if (!run.includes(HIDDEN)) return [{ text: run, from: 0, to: run.length }];
  const fragments = [...run.matchAll(/[^\0]+/g)].map(({ 0: text, index }) => ({
    text,
    from: index,
    to: index + text.length,
  }));
  if (fragments.length < 2) return fragments;
  const pieces: (Piece & { isKnown: boolean })[] = [];
  let first = 0;
  while (first < fragments.length) {
    const known = longestKnownWord(fragments, first, lexicon);
    const taken = fragments.slice(first, first + Math.max(known, 1));
    first += taken.length;
    const piece = {
      text: taken.map((one) => one.text).join(""),
      from: taken[0]?.from ?? 0,
      to: taken.at(-1)?.to ?? 0,
      isKnown: known > 0,
    };
    const before = pieces.at(-1);
    if (before && !before.isKnown && !piece.isKnown) {
      before.text += piece.text;
      before.to = piece.to;
    } else {
      pieces.push(piece);
    }
  }
  return pieces;
}

/** How many fragments, from `first` on, make up the longest word that a rule knows. */
function longestKnownWord(fragments: Piece[], first: number, lexicon: Lexicon): number {
  let text = "";
  let count = 0;
  for (let next = first; next < fragments.length; next += 1) {
    if (!lexicon.beginnings.has(text.slice(0, -LONGEST_ENDING))) break;
    text += fragments[next]?.text;
    // A short word would be found inside many a longer one, so it must stand by itself.
    const isOneFragment = next === first && text.length > 1;
    const isWholeRun = first === 0 && next === fragments.length - 1;
    const mayBeWord = text.length > 3 || isOneFragment || isWholeRun;
    if (mayBeWord && lexicon.stems.has(stem(text))) count = next - first + 1;
  }
  return count;
}
