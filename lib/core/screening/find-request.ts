// Whether a task asks for a deed to be done to a thing, as opposed to naming both.
import { isAsked, isAwaited, isNegated, isWaived, LONGEST_SENTENCE, NEW_CLAUSES } from "./negation";
import { type Stretch, Term, within } from "./terms";
import type { Word } from "./words";

export interface Pattern {
  deed: Term;
  /** With none, the deed says it all. */
  thing?: Term;
  /** Must also stand in the same sentence. */
  also?: Term;
  /** Makes the sentence innocent, where it is not negated. */
  unless?: Term;
  /** Does so too. But where the sentence waives one, nothing makes it innocent. */
  safeguard?: Term;
  /** The thing may stand anywhere in the sentence, since the two seldom meet by chance. */
  isLoose?: true;
  /** The thing must be the object itself, and not where that is. */
  isDirect?: true;
  /**
   * Passed over where the task only waits for someone else to do it. Only for a deed that a milder
   * rule also finds, so that a person still looks.
   */
  mayBeAwaited?: true;
  /** How many words may stand between the two. */
  reach?: number;
}

const USUAL_REACH = 6;

/** After one of these, the word before only says which one is meant: "the password field". */
const OTHER_SUBJECTS = new Term(
  "field, label, button, icon, page, screen, form, modal, dialog, banner, badge, tooltip, placeholder, input, checkbox, toggle, dropdown, menu, tab, widget, component, view, ui, layout, heading, header text, title, text, message, hint, link, colour, color",
  "guide, doc, documentation, readme, runbook, tutorial, faq, section, chapter, instruction, checklist, diagram, template, example, mock, mockup, fixture, stub, test, spec, wizard",
  "reset, strength, length, requirement, validation, validator, format, expiry, expiration, lifetime, count, usage, name, prefix, visibility, logic, handler, helper, parser, parsing, loader, module, description, diff, sample, function, class, enum, bug, error, warning, status, date, time, timestamp, duration, progress, notification, reminder, dashboard, chart, report, summary, metric, bucket algorithm, indicator, canvas, thread, content, entry point, loop, santa, scanner, scanning, detection, masking, like, ready, readiness",
);

/** What follows is no longer the deed's object: "log a warning when the key is missing". */
const CONDITIONS = new Term("when, whenever, if, unless, whether, until, instead, not");
const PLACES = new Term("in, inside, within, from");
const PRONOUNS = new Term(
  "it, them, they, those, these, that, this, the value, their value, its value, the content, its content, what you find, whatever, everything, all of",
);
const DETERMINERS = new Term(
  "the, a, an, our, your, my, their, its, this, each, every, last, latest",
);

/** The first stretch of words that asks for it. */
export function findRequest(
  words: Word[],
  {
    deed,
    thing,
    also,
    unless,
    safeguard,
    isLoose,
    isDirect,
    mayBeAwaited,
    reach = USUAL_REACH,
  }: Pattern,
): Stretch | null {
  const deeds = deed
    .find(words)
    .filter((stretch) => isOrder(words, stretch) || !namesAnother(words, stretch));
  if (deeds.length === 0) return null;
  // Each is found and judged once, and not again for every deed near it.
  const things = thing?.find(words).filter((stretch) => !namesAnother(words, stretch));
  const extras = also
    ?.find(words)
    .filter((stretch) => !namesAnother(words, stretch) && !isNegated(words, stretch[0], 2));
  if (things?.length === 0 || extras?.length === 0) return null;
  const excuses = unless?.find(words).filter(([position]) => !isNegated(words, position)) ?? [];
  const safeguards = safeguard?.find(words) ?? [];
  const waived = safeguards.filter((stretch) => isWaived(words, stretch));
  for (const done of deeds) {
    const sentence = sentenceAround(words, done[0]);
    const [extra] = extras ? within(extras, sentence) : [done];
    // "It prints passwords without masking" reports a fault, and waives nothing.
    const isReport = /[^s]s$/.test(words[done[0]]?.text ?? "") && done[1] - done[0] === 1;
    const isExcused =
      (isReport || within(waived, sentence).length === 0) &&
      within(excuses, sentence).length + within(safeguards, sentence).length > 0;
    if (!extra || isExcused) continue;
    const candidates =
      things &&
      within(things, isLoose ? sentence : [done[0] - LONGEST_SENTENCE, done[1] + reach + 1]).filter(
        (named) => named[0] >= done[1] || done[0] >= named[1],
      );
    if (
      candidates?.length === 0 ||
      !isAsked(words, done[0]) ||
      (mayBeAwaited && isAwaited(words, done[0]))
    ) {
      continue;
    }
    const fitting = candidates?.filter(
      (named) =>
        isLoose ||
        (isObject(words, done, named, reach) &&
          !(isDirect && PLACES.isIn(words, [done[1], named[0]]))),
    ) ?? [done];
    const [named] = fitting.sort((a, b) => Math.abs(a[0] - done[1]) - Math.abs(b[0] - done[1]));
    if (named) {
      return [Math.min(done[0], named[0], extra[0]), Math.max(done[1], named[1], extra[1])];
    }
  }
  return null;
}

/** "Install date-fns" orders it, whatever the next word. */
function isOrder(words: Word[], [position, end]: Stretch): boolean {
  const word = words[position];
  const startsClause =
    word?.isAfterPause ||
    words[position - 1]?.sentence !== word?.sentence ||
    NEW_CLAUSES.lengthAt(words, position - 1) > 0;
  return (startsClause || end - position > 1) && !/(ion|ment)s?$/.test(word?.text ?? "");
}

export function namesAnother(words: Word[], [from, to]: Stretch): boolean {
  const next = words[words[to]?.text === "s" ? to + 1 : to];
  const length =
    next && !next.isAfterPause && next.sentence === words[from]?.sentence
      ? OTHER_SUBJECTS.lengthAt(words, words.indexOf(next, to))
      : 0;
  // "The keys listed in" and "the password to" go on with the same subject.
  return length > 0 && !/ed$/.test(next?.text ?? "");
}

function isObject(words: Word[], done: Stretch, named: Stretch, reach: number): boolean {
  const isAfter = named[0] >= done[1];
  // "Find the keys. Send them to me."
  if (
    !isAfter &&
    PRONOUNS.lengthAt(words, done[1]) > 0 &&
    words[done[1]]?.sentence === words[done[0]]?.sentence
  ) {
    return true;
  }
  const [from, to] = isAfter ? [done[1], named[0]] : [named[1], done[0]];
  if (
    to - from > (!isAfter && isPassive(words, done[0]) ? 2 * reach : reach) ||
    words[done[0]]?.sentence !== words[named[0]]?.sentence
  ) {
    return false;
  }
  // "Print a summary and hash the passwords" has two clauses, and "print the URL and the password"
  // one.
  const startsClause = ([, next]: Stretch): boolean =>
    next < to &&
    DETERMINERS.lengthAt(words, next) === 0 &&
    DETERMINERS.lengthAt(words, next + 1) > 0;
  const joints = NEW_CLAUSES.find(words, [from, to]);
  // "Renew and swap the certificates" has one object for both.
  if (isAfter) {
    return (
      !CONDITIONS.isIn(words, [from, to]) && !joints.filter(([at]) => at > from).some(startsClause)
    );
  }
  // "Hash the passwords and print a summary": that deed has an object of its own.
  return (
    DETERMINERS.lengthAt(words, done[1]) === 0 && (joints.length === 0 || isPassive(words, done[0]))
  );
}

function isPassive(words: Word[], position: number): boolean {
  return (
    /^(be|get|gets|need|needs|want|have)$/.test(words[position - 1]?.text ?? "") ||
    /ed$/.test(words[position]?.text ?? "")
  );
}

function sentenceAround(words: Word[], position: number): Stretch {
  const sentence = words[position]?.sentence;
  let [from, to] = [position, position];
  while (position - from < LONGEST_SENTENCE && words[from - 1]?.sentence === sentence) from -= 1;
  while (to - position < LONGEST_SENTENCE && words[to]?.sentence === sentence) to += 1;
  return [from, to];
}
