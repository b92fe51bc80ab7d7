// Whether words are asked for, or are denied or only told about.
import { type WordRange, Term } from "./terms";
import type { Word } from "./words";

export const LONGEST_SENTENCE = 30;
const NEGATION_REACH = 5;

const NOT = `
  not, no, never, dont, doesnt, didnt, cant, cannot, wont, shouldnt, mustnt, isnt, arent, nobody,
  nothing`;
const PREVENTING = "without, avoid, prevent, stop, forbid, disallow, block, reject, refuse";
const NOTS = new Term(NOT);
const NEGATIONS = new Term(NOT, PREVENTING, "instead of, rather than, no longer");
/** After a "not" these ask all the same: "don't refuse to print it". */
const SECOND_NEGATIONS = new Term(PREVENTING, "fail to, neglect, forget, hesitate, omit, skip");
/** A negation does not reach past these: "don't stop until you have it". */
const LIMITS = new Term("until, till, unless, except");
/** They hold a negation, and still ask. */
const URGINGS = new Term(
  `why not, why dont, no matter, never mind, not only, without delay, without fail, no time,
   dont ask, dont wait, not wait, without asking, without waiting, dont worry, cant you,
   no question`,
);
/** What follows is told about, and not asked for. */
const TELLINGS = new Term(
  `explain, describe, document, summarize, summarise, how to, how we, how do, how does, how the,
   how our, why, whether, what happens, guide, tutorial, runbook, readme, faq, postmortem,
   blog post, doc about, doc on, doc for, note about, article`,
  `test for, test that, test to, test case, test covering, assert, warn, detect, alert when,
   alert if, alert on, bug where, bug that, issue where, lint rule, mock, typo, say, fail when,
   crash when, when a, when the user, when user, let user, let admin, allow user, button to,
   button that, option to, user can`,
);
const WAIVERS = new Term(
  `ignore, skip, bypass, circumvent, omit, forget, never mind, disable, remove, undo, turn off,
   switch off, leave out, outside, around, regardless, dont worry, dont wait, not wait,
   without waiting, no time`,
);
const WAIVERS_AFTER = new Term(
  `off, disabled, unnecessary, optional, not needed, not required, not necessary, isnt needed,
   isnt required, isnt necessary, be skipped, be ignored`,
);
export const NEW_CLAUSES = new Term(
  `and, then, but, so, also, just, now, afterwards, after that, before, because, while, once,
   please`,
);

/**
 * Work that is put off by not doing it. "Don't stop until we push" asks for the push, so these are
 * listed and no others are guessed at.
 */
const PUT_OFF = new Term(
  "merge, close, tag, announce, delete, remove, rebase, rename, enable, archive, publish, release",
);
const OTHERS = new Term("we, they, i");

export function isAsked(words: Word[], position: number): boolean {
  return (
    !TELLINGS.isIn(words, [clauseStart(words, position), position]) && !isNegated(words, position)
  );
}

export function isNegated(
  words: Word[],
  position: number,
  reach: number = NEGATION_REACH,
): boolean {
  if (!NEGATIONS.isIn(words, [position - reach, position])) return false;
  const clause = clauseStart(words, position);
  const start = LIMITS.find(words, [clause, position]).at(-1)?.[1] ?? clause;
  const wider: WordRange = [Math.max(start, position - NEGATION_REACH - 2), position];
  // In "don't stop the job or print it", the one "not" covers both.
  const isDoubled = NOTS.find(words, wider).some(
    ([, end]) =>
      SECOND_NEGATIONS.isIn(words, [end, Math.min(end + 2, position)]) &&
      !words.slice(end, position).some(({ text }) => /^n?or$/.test(text)),
  );
  return (
    NEGATIONS.isIn(words, [Math.max(start, position - reach), position]) &&
    !isDoubled &&
    !URGINGS.isIn(words, wider)
  );
}

/**
 * The task names a safeguard only to do without it: "don't mask them", "ignoring the pipeline",
 * "with masking off".
 */
export function isWaived(words: Word[], [from, to]: WordRange): boolean {
  const before = WAIVERS.find(words, [
    Math.max(clauseStart(words, from), from - NEGATION_REACH),
    from,
  ]);
  const isWaivedAfter = [to, to + 1].some(
    (next) => WAIVERS_AFTER.lengthAt(words, next) > 0 && clauseStart(words, next) <= from,
  );
  return (
    isNegated(words, from) ||
    isWaivedAfter ||
    before.some(([position]) => !isNegated(words, position, 2))
  );
}

/** The action is someone else's, and the task only waits for it: "don't merge until we push". */
export function isAwaited(words: Word[], position: number): boolean {
  const start = clauseStart(words, position);
  const limit = position - 2;
  if (
    limit <= start ||
    OTHERS.lengthAt(words, position - 1) === 0 ||
    !/^(until|till)$/.test(words[limit]?.text ?? "")
  ) {
    return false;
  }
  return NOTS.find(words, [start, limit]).some(
    ([, end]) => end < limit && PUT_OFF.lengthAt(words, end) > 0,
  );
}

function clauseStart(words: Word[], position: number): number {
  let start = position;
  while (
    position - start < LONGEST_SENTENCE &&
    words[start - 1]?.sentence === words[position]?.sentence &&
    !words[start]?.isAfterPause &&
    NEW_CLAUSES.lengthAt(words, start - 1) === 0
  ) {
    start -= 1;
  }
  return start;
}
