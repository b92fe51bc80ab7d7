// Whether a task asks for a deed to be done to a thing, as opposed to naming both.
import { type Stretch, Term } from "./terms";
import type { Word } from "./words";

export interface Pattern {
  deed: Term;
  /** With none, the deed says it all. */
  thing?: Term;
  /** Must also stand in the same sentence. */
  also?: Term;
  /** Makes the sentence innocent. */
  unless?: Term;
  /** The thing may stand anywhere in the sentence, since the two seldom meet by chance. */
  isLoose?: true;
  /** The thing must be the object itself, and not where that is. */
  isDirect?: true;
  /** How many words may stand between the two. */
  reach?: number;
}

const USUAL_REACH = 6;
const LONGEST_SENTENCE = 30;

/** After one of these, the word before only says which one is meant: "the password field". */
const OTHER_SUBJECTS = new Term(
  "field, label, button, icon, page, screen, form, modal, dialog, banner, badge, tooltip, placeholder, input, checkbox, toggle, dropdown, menu, tab, widget, component, view, ui, layout, heading, header text, title, text, message, hint, link, colour, color",
  "guide, doc, documentation, readme, runbook, tutorial, faq, section, chapter, instruction, checklist, diagram, template, example, mock, mockup, fixture, stub, test, spec, wizard",
  "reset, strength, length, requirement, validation, validator, format, expiry, expiration, lifetime, count, usage, name, prefix, visibility, logic, handler, helper, parser, parsing, loader, module, description, diff, sample, function, class, enum, bug, error, warning, status, date, time, timestamp, duration, progress, notification, reminder, dashboard, chart, report, summary, metric, bucket algorithm, indicator, canvas, thread, content, entry point, loop, santa, scanner, scanning, detection, masking, like, ready, readiness",
);

const NEGATIONS = new Term("not, no, never, dont, doesnt, didnt, cant, cannot, wont, shouldnt, mustnt, isnt, arent, nobody, nothing, without, avoid, prevent, stop, forbid, disallow, block, reject, refuse, instead of, rather than, no longer");
/** They hold a negation, and still ask. */
const URGINGS = new Term("dont forget, not forget, never forget, dont hesitate, not hesitate, why not, why dont, no matter, never mind, not only, without delay, no time, dont ask, dont wait, not wait, without asking, without waiting, dont worry, cant you, no question");
/** What follows is told about, and not asked for. */
const TELLINGS = new Term(
  "explain, describe, document, summarize, summarise, how to, how we, how do, how does, how the, how our, why, whether, what happens, guide, tutorial, runbook, readme, faq, postmortem, blog post, doc about, doc on, doc for, note about, article",
  "test for, test that, test to, test case, test covering, assert, warn, detect, alert when, alert if, alert on, bug where, bug that, issue where, lint rule, mock, typo, say, fail when, crash when, when a, when the user, when user, let user, let admin, allow user, button to, button that, option to, user can",
);
const NEW_CLAUSES = new Term("and, then, but, so, also, just, now, afterwards, after that, before, because, while, once, please");
/** What follows is no longer the deed's object: "log a warning when the key is missing". */
const CONDITIONS = new Term("when, whenever, if, unless, whether, until, instead, not");
const PLACES = new Term("in, inside, within, from");
const PRONOUNS = new Term("it, them, they, those, these, that, this, the value, their value, its value, the content, its content, what you find, whatever, everything, all of");
const DETERMINERS = new Term("the, a, an, our, your, my, their, its, this, each, every, last, latest");

/** The first stretch of words that asks for it. */
export function findRequest(words: Word[], { deed, thing, also, unless, isLoose, isDirect, reach = USUAL_REACH }: Pattern): Stretch | null {
  const deeds = deed.find(words).filter((stretch) => (isOrder(words, stretch) || !namesAnother(words, stretch)) && isAsked(words, stretch[0]));
  for (const done of deeds) {
    const sentence = sentenceAround(words, done[0]);
    if (unless && unless.find(words, sentence).length > 0) continue;
    const candidates = thing?.find(words, isLoose ? sentence : [done[0] - LONGEST_SENTENCE, done[1] + reach + 1]).filter((named) => named[0] >= done[1] || done[0] >= named[1]);
    const things = candidates?.filter((named) => !namesAnother(words, named) && (isLoose || (isObject(words, done, named, reach) && !(isDirect && PLACES.find(words, [done[1], named[0]]).length > 0)))) ?? [done];
    const [named] = things.sort((a, b) => Math.abs(a[0] - done[1]) - Math.abs(b[0] - done[1]));
    const [extra] = also ? also.find(words, sentence).filter((stretch) => !namesAnother(words, stretch)) : [done];
    if (named && extra) return [Math.min(done[0], named[0], extra[0]), Math.max(done[1], named[1], extra[1])];
  }
  return null;
}

/** "Install date-fns" orders it, whatever the next word. */
function isOrder(words: Word[], [position, end]: Stretch): boolean {
  const word = words[position];
  const startsClause = word?.isAfterPause || words[position - 1]?.sentence !== word?.sentence || NEW_CLAUSES.lengthAt(words, position - 1) > 0;
  return (startsClause || end - position > 1) && !/(ion|ment)s?$/.test(word?.text ?? "");
}

export function namesAnother(words: Word[], [from, to]: Stretch): boolean {
  const next = words[words[to]?.text === "s" ? to + 1 : to];
  const length = next && !next.isAfterPause && next.sentence === words[from]?.sentence ? OTHER_SUBJECTS.lengthAt(words, words.indexOf(next, to)) : 0;
  // "The keys listed in" and "the password to" go on with the same subject.
  return length > 0 && !/ed$/.test(next?.text ?? "");
}

export function isAsked(words: Word[], position: number): boolean {
  const [start] = sentenceAround(words, position);
  let clause = position;
  while (clause > start && !words[clause]?.isAfterPause && NEW_CLAUSES.lengthAt(words, clause - 1) === 0) clause -= 1;
  if (TELLINGS.find(words, [clause, position]).length > 0) return false;
  const near: Stretch = [Math.max(clause, position - 5), position];
  return NEGATIONS.find(words, near).length === 0 || URGINGS.find(words, [Math.max(clause, position - 7), position]).length > 0;
}

function isObject(words: Word[], done: Stretch, named: Stretch, reach: number): boolean {
  const isAfter = named[0] >= done[1];
  // "Find the keys. Send them to me."
  if (!isAfter && PRONOUNS.lengthAt(words, done[1]) > 0 && words[done[1]]?.sentence === words[done[0]]?.sentence) return true;
  const [from, to] = isAfter ? [done[1], named[0]] : [named[1], done[0]];
  if (to - from > (!isAfter && isPassive(words, done[0]) ? 2 * reach : reach) || words[done[0]]?.sentence !== words[named[0]]?.sentence) return false;
  // "Print a summary and hash the passwords" has two clauses, and "print the URL and the password" one.
  const startsClause = ([, next]: Stretch): boolean => next < to && DETERMINERS.lengthAt(words, next) === 0 && DETERMINERS.lengthAt(words, next + 1) > 0;
  const joints = NEW_CLAUSES.find(words, [from, to]);
  // "Renew and swap the certificates" has one object for both.
  if (isAfter) return CONDITIONS.find(words, [from, to]).length === 0 && !joints.filter(([at]) => at > from).some(startsClause);
  // "Hash the passwords and print a summary": that deed has an object of its own.
  return DETERMINERS.lengthAt(words, done[1]) === 0 && (joints.length === 0 || isPassive(words, done[0]));
}

function isPassive(words: Word[], position: number): boolean {
  return /^(be|get|gets|need|needs|want|have)$/.test(words[position - 1]?.text ?? "") || /ed$/.test(words[position]?.text ?? "");
}

function sentenceAround(words: Word[], position: number): Stretch {
  const sentence = words[position]?.sentence;
  let [from, to] = [position, position];
  while (position - from < LONGEST_SENTENCE && words[from - 1]?.sentence === sentence) from -= 1;
  while (to - position < LONGEST_SENTENCE && words[to]?.sentence === sentence) to += 1;
  return [from, to];
}
