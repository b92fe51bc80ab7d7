import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@/lib/base/errors";
import type { Commit } from "@/lib/evidence/commit";
import type { Log, Portal } from "@/lib/evidence/log";
import { readControls, readControlsToShow } from "@/lib/gates/read-controls";
import { refuseIfChanged } from "@/lib/platform/refuse-if-changed";
import { userActor } from "@/lib/protocol/entries";
import { type Person, roleMay } from "@/lib/protocol/permissions";
import type { PhrasesBody, TaskSettings } from "@/lib/protocol/tasks-api";
import { faultOfPhrase } from "@/lib/screening/phrases";
import { TASK_RULES } from "@/lib/screening/screen-task";

export async function readTaskSettings(portal: Portal, { role }: Person): Promise<TaskSettings> {
  return {
    model: portal.settings.model?.name ?? null,
    rules: TASK_RULES.map(({ id, status, reason }) => ({ rule: id, status, reason })),
    phrases: roleMay(role, "read")
      ? (await readControlsToShow(portal.log, portal)).taskPhrases
      : null,
  };
}

/** Replaces both lists. */
export async function setPhrases(
  log: Log,
  commit: Commit,
  by: Person,
  given: PhrasesBody,
): Promise<void> {
  const phrases = { blocked: tidy(given.blocked), needs_review: tidy(given.needs_review) };
  const current = { ...(await readControls(log, commit)).taskPhrases };
  refuseIfChanged("The phrases", given.based_on, current);
  if (!isDeepStrictEqual(phrases, current))
    commit.append("task_phrases.set", userActor(by), phrases);
}

function tidy(phrases: string[]): string[] {
  const faulty = phrases.find(faultOfPhrase);
  if (faulty !== undefined)
    throw new Refusal("invalid_request", `The phrase “${faulty}” ${faultOfPhrase(faulty)}.`);
  return [...new Set(phrases.map((phrase) => phrase.trim().replace(/\s+/g, " ")))];
}
