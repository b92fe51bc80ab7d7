import { type TaskStatus, taskStatuses } from "@/lib/core/protocol/task";
import type { Phrases } from "@/lib/core/protocol/tasks-api";
import { BLOCKING_RULES } from "./blocking-rules";
import { DOUBT, findDoubt } from "./doubt";
import { findRequest } from "./find-request";
import { findPhrase, stemsOf } from "./phrases";
import { REVIEW_RULES } from "./review-rules";
import { vocabulary } from "./terms";
import { readWords } from "./words";

export const TASK_RULES = [...BLOCKING_RULES, ...REVIEW_RULES, DOUBT];

export interface Screening {
  status: TaskStatus;
  /** The rules that set the status, each with the place of its words in the task. */
  matched: { rule: string; start: number; end: number }[];
}

export const PHRASE_RULE = "phrase/";
const MOST_MATCHES = 10;

export function screenTask(
  task: string,
  phrases: Phrases = { blocked: [], needs_review: [] },
): Screening {
  const own = [
    ...phrases.blocked.map((phrase) => ({ phrase, status: "BLOCKED" as const })),
    ...phrases.needs_review.map((phrase) => ({ phrase, status: "NEEDS_REVIEW" as const })),
  ].map((one) => ({ ...one, stems: stemsOf(one.phrase) }));
  const words = readWords(task, [...vocabulary, ...own.flatMap(({ stems }) => stems)]);
  const matches = [
    ...TASK_RULES.map(({ id, status, patterns }) => ({
      rule: id,
      status,
      range: patterns.map((pattern) => findRequest(words, pattern)).find(Boolean),
    })),
    ...own.map(({ phrase, status, stems }) => ({
      rule: PHRASE_RULE + phrase,
      status,
      range: findPhrase(words, stems),
    })),
  ].filter(({ range }) => range);
  if (matches.length === 0) {
    matches.push({ rule: DOUBT.id, status: DOUBT.status, range: findDoubt(words) });
  }
  const found = matches.flatMap(({ rule, status, range }) => {
    if (!range) return [];
    const [from, to] = range;
    return [{ rule, status, start: words[from]?.start ?? 0, end: words[to - 1]?.end ?? 0 }];
  });
  const status =
    taskStatuses.findLast((one) => found.some((match) => match.status === one)) ?? "PLAN_READY";
  return {
    status,
    matched: found
      .filter((match) => match.status === status)
      .slice(0, MOST_MATCHES)
      .map(({ rule, start, end }) => ({ rule, start, end })),
  };
}

export function taskRuleWords(rule: string): string {
  return (
    TASK_RULES.find(({ id }) => id === rule)?.reason ??
    (rule.startsWith(PHRASE_RULE)
      ? `It has the words of an admin's phrase, “${rule.slice(PHRASE_RULE.length)}”.`
      : "A rule of another version matched it.")
  );
}
