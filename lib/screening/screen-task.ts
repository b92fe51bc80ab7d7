import { type TaskStatus, taskStatuses } from "@/lib/protocol/task";
import type { Phrases } from "@/lib/protocol/tasks-api";
import { BLOCKING_RULES } from "./blocking-rules";
import { DOUBT, findDoubt } from "./doubt";
import { findRequest } from "./find-request";
import { REVIEW_RULES } from "./review-rules";
import { placesOf, type Stretch, vocabulary } from "./terms";
import { readWords, type Word } from "./words";

export const TASK_RULES = [...BLOCKING_RULES, ...REVIEW_RULES, DOUBT];

export interface Screening {
  status: TaskStatus;
  /** The rules that set the status, each with the place of its words in the task. */
  matched: { rule: string; start: number; end: number }[];
}

const PHRASE_RULE = "phrase/";
/** How many other words may stand among a phrase's own. */
const PHRASE_SLACK = 3;
const MOST_MATCHES = 10;

export function screenTask(task: string, phrases: Phrases = { blocked: [], needs_review: [] }): Screening {
  const own = [...phrases.blocked.map((phrase) => ({ phrase, status: "BLOCKED" as const })), ...phrases.needs_review.map((phrase) => ({ phrase, status: "NEEDS_REVIEW" as const }))].map((one) => ({ ...one, stems: stemsOf(one.phrase) }));
  const words = readWords(task, [...vocabulary, ...own.flatMap(({ stems }) => stems)]);
  const matches = [
    ...TASK_RULES.map(({ id, status, patterns }) => ({ rule: id, status, stretch: patterns.map((pattern) => findRequest(words, pattern)).find(Boolean) })),
    ...own.map(({ phrase, status, stems }) => ({ rule: PHRASE_RULE + phrase, status, stretch: findPhrase(words, stems) })),
  ].filter(({ stretch }) => stretch);
  const found = (matches.length > 0 ? matches : [{ rule: DOUBT.id, status: DOUBT.status, stretch: findDoubt(words) }]).flatMap(({ stretch, ...match }) => (stretch ? [{ ...match, start: words[stretch[0]]?.start ?? 0, end: words[stretch[1] - 1]?.end ?? 0 }] : []));
  const status = taskStatuses.findLast((one) => found.some((match) => match.status === one)) ?? "PLAN_READY";
  return { status, matched: found.filter((match) => match.status === status).slice(0, MOST_MATCHES).map(({ rule, start, end }) => ({ rule, start, end })) };
}

export function taskRuleWords(rule: string): string {
  return TASK_RULES.find(({ id }) => id === rule)?.reason ?? (rule.startsWith(PHRASE_RULE) ? `It has the words of an admin's phrase, “${rule.slice(PHRASE_RULE.length)}”.` : "A rule of another version matched it.");
}

/** Empty for a phrase with no word in it, which could match nothing. */
export function stemsOf(phrase: string): string[] {
  return [...new Set(readWords(phrase).map(({ stem }) => stem))];
}

/** In any order, and whatever stands around them: an admin meant these very words. */
function findPhrase(words: Word[], stems: string[]): Stretch | null {
  const places = stems.map((stem) => placesOf(words).get(stem) ?? []);
  const [rarest = []] = places.toSorted((a, b) => a.length - b.length);
  const span = stems.length + PHRASE_SLACK;
  const lastSeen = new Map<string, number>();
  let position = 0;
  // Only the words around its rarest one are read, and each of those once.
  for (const anchor of rarest) {
    for (position = Math.max(position, anchor - span); position < Math.min(anchor + span, words.length); position += 1) {
      const { stem, sentence } = words[position] as Word;
      if (!stems.includes(stem) || lastSeen.set(stem, position).size < stems.length) continue;
      const from = Math.min(...lastSeen.values());
      if (position - from < span && words[from]?.sentence === sentence) return [from, position + 1];
    }
  }
  return null;
}
