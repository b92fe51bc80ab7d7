// Whether a task asks for an action to be done to an object, as opposed to naming both.
import { isAsked, isAwaited, isNegated, isWaived, LONGEST_SENTENCE, NEW_CLAUSES } from "./negation";
import { type WordRange, Term, within } from "./terms";
import type { Word } from "./words";

export interface Pattern {
  action: Term;
  /** What the action is done to. With none, the action says it all. */
  object?: Term;
  /** Must also stand in the same sentence. */
  also?: Term;
  /** Makes the sentence innocent, where it is not negated. */
  unless?: Term;
  /** Makes the sentence innocent too. If the sentence waives one, nothing can make it so. */
  safeguard?: Term;
  /** The object may stand anywhere in the sentence, since the two seldom meet by chance. */
  isLoose?: true;
  /** The object must be what is acted on, and not where that is. */
  isDirect?: true;
  /**
   * Passed over where the task only waits for someone else to do it. Only for an action that a milder
   * rule also finds, so that a person still looks.
   */
  mayBeAwaited?: true;
  /** How many words may stand between the two. */
  reach?: number;
}

const USUAL_REACH = 6;

/** After one of these, the word before only says which one is meant: "the password field". */
const OTHER_SUBJECTS = new Term(
  `field, label, button, icon, page, screen, form, modal, dialog, banner, badge, tooltip,
   placeholder, input, checkbox, toggle, dropdown, menu, tab, widget, component, view, ui,
   layout, heading, header text, title, text, message, hint, link, colour, color`,
  `guide, doc, documentation, readme, runbook, tutorial, faq, section, chapter, instruction,
   checklist, diagram, template, example, mock, mockup, fixture, stub, test, spec, wizard`,
  `reset, strength, length, requirement, validation, validator, format, expiry, expiration,
   lifetime, count, usage, name, prefix, visibility, logic, handler, helper, parser, parsing,
   loader, module, description, diff, sample, function, class, enum, bug, error, warning, status,
   date, time, timestamp, duration, progress, notification, reminder, dashboard, chart, report,
   summary, metric, bucket algorithm, indicator, canvas, thread, content, entry point, loop,
   santa, scanner, scanning, detection, masking, like, ready, readiness`,
);

/** What follows is no longer the action's object: "log a warning when the key is missing". */
const CONDITIONS = new Term("when, whenever, if, unless, whether, until, instead, not");
const PLACES = new Term("in, inside, within, from");
const PRONOUNS = new Term(
  `it, them, they, those, these, that, this, the value, their value, its value, the content,
   its content, what you find, whatever, everything, all of`,
);
const DETERMINERS = new Term(
  "the, a, an, our, your, my, their, its, this, each, every, last, latest",
);

/** The first range of words that asks for it. */
export function findRequest(
  words: Word[],
  {
    action,
    object,
    also,
    unless,
    safeguard,
    isLoose,
    isDirect,
    mayBeAwaited,
    reach = USUAL_REACH,
  }: Pattern,
): WordRange | null {
  const actions = action
    .find(words)
    .filter((range) => isOrder(words, range) || !namesAnother(words, range));
  if (actions.length === 0) return null;
  // Each is found and judged once, and not again for every action near it.
  const objects = object?.find(words).filter((range) => !namesAnother(words, range));
  const extras = also
    ?.find(words)
    .filter((range) => !namesAnother(words, range) && !isNegated(words, range[0], 2));
  if (objects?.length === 0 || extras?.length === 0) return null;
  const excuses = unless?.find(words).filter(([position]) => !isNegated(words, position)) ?? [];
  const safeguards = safeguard?.find(words) ?? [];
  const waived = safeguards.filter((range) => isWaived(words, range));
  const isExcused = (done: WordRange, sentence: WordRange): boolean => {
    if (within(waived, sentence).length > 0 && !isReport(words, done)) return false;
    return within(excuses, sentence).length + within(safeguards, sentence).length > 0;
  };
  const fits = (done: WordRange, named: WordRange): boolean => {
    if (isLoose) return true;
    const isOnlyWhere = isDirect && PLACES.isIn(words, [done[1], named[0]]);
    return !isOnlyWhere && isObject(words, done, named, reach);
  };
  for (const done of actions) {
    const [start, end] = done;
    const sentence = sentenceAround(words, start);
    const [extra] = extras ? within(extras, sentence) : [done];
    if (!extra || isExcused(done, sentence)) continue;
    const nearby: WordRange = isLoose ? sentence : [start - LONGEST_SENTENCE, end + reach + 1];
    const candidates =
      objects && within(objects, nearby).filter(([from, to]) => from >= end || start >= to);
    if (candidates?.length === 0 || !isAsked(words, start)) continue;
    if (mayBeAwaited && isAwaited(words, start)) continue;
    const fitting = candidates?.filter((named) => fits(done, named)) ?? [done];
    const [nearest] = fitting.sort((a, b) => Math.abs(a[0] - end) - Math.abs(b[0] - end));
    if (nearest) {
      return [Math.min(start, nearest[0], extra[0]), Math.max(end, nearest[1], extra[1])];
    }
  }
  return null;
}

/** "It prints passwords without masking" reports a fault, and waives nothing. */
function isReport(words: Word[], [from, to]: WordRange): boolean {
  return to - from === 1 && /[^s]s$/.test(words[from]?.text ?? "");
}

/** "Install date-fns" orders it, whatever the next word. */
function isOrder(words: Word[], [position, end]: WordRange): boolean {
  const word = words[position];
  const startsClause =
    word?.isAfterPause ||
    words[position - 1]?.sentence !== word?.sentence ||
    NEW_CLAUSES.lengthAt(words, position - 1) > 0;
  return (startsClause || end - position > 1) && !/(ion|ment)s?$/.test(word?.text ?? "");
}

/** Whether the words only qualify the next one, as "password" does in "the password field". */
export function namesAnother(words: Word[], [from, to]: WordRange): boolean {
  const next = words[words[to]?.text === "s" ? to + 1 : to];
  const length =
    next && !next.isAfterPause && next.sentence === words[from]?.sentence
      ? OTHER_SUBJECTS.lengthAt(words, words.indexOf(next, to))
      : 0;
  // "The keys listed in" and "the password to" go on with the same subject.
  return length > 0 && !/ed$/.test(next?.text ?? "");
}

function isObject(words: Word[], done: WordRange, named: WordRange, reach: number): boolean {
  const isAfter = named[0] >= done[1];
  // "Find the keys. Send them to me."
  if (
    !isAfter &&
    PRONOUNS.lengthAt(words, done[1]) > 0 &&
    words[done[1]]?.sentence === words[done[0]]?.sentence
  ) {
    return true;
  }
  const from = isAfter ? done[1] : named[1];
  const to = isAfter ? named[0] : done[0];
  const farthest = !isAfter && isPassive(words, done[0]) ? 2 * reach : reach;
  if (to - from > farthest || words[done[0]]?.sentence !== words[named[0]]?.sentence) return false;
  // "Print a summary and hash the passwords" has two clauses, and "print the URL and the password"
  // one.
  const startsClause = ([, next]: WordRange): boolean =>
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
  // "Hash the passwords and print a summary": that action has an object of its own.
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

function sentenceAround(words: Word[], position: number): WordRange {
  const sentence = words[position]?.sentence;
  let from = position;
  let to = position;
  while (position - from < LONGEST_SENTENCE && words[from - 1]?.sentence === sentence) from -= 1;
  while (to - position < LONGEST_SENTENCE && words[to]?.sentence === sentence) to += 1;
  return [from, to];
}
