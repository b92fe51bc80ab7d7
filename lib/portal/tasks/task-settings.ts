import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import { type Person, roleMay } from "@/lib/core/protocol/permissions";
import type { PhrasesBody, TaskSettings } from "@/lib/core/protocol/tasks-api";
import { faultOfPhrase } from "@/lib/core/screening/phrases";
import { TASK_RULES } from "@/lib/core/screening/screen-task";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { readControls, readControlsToShow } from "@/lib/portal/gates/read-controls";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";

export async function readTaskSettings(portal: Portal, { role }: Person): Promise<TaskSettings> {
  return {
    model: portal.settings.model?.name ?? null,
    rules: TASK_RULES.map(({ id, status, reason }) => ({ rule: id, status, reason })),
    phrases: roleMay(role, "read") ? (await readControlsToShow(portal)).taskPhrases : null,
  };
}

/** Replaces both lists. */
export async function setPhrases(commit: Commit, by: Person, given: PhrasesBody): Promise<void> {
  const phrases = { blocked: tidy(given.blocked), needs_review: tidy(given.needs_review) };
  const current = { ...(await readControls(commit)).taskPhrases };
  refuseIfChanged("The phrases", given.based_on, current);
  if (!isDeepStrictEqual(phrases, current)) {
    commit.append("task_phrases.set", userActor(by), phrases);
  }
}

function tidy(phrases: string[]): string[] {
  const faulty = phrases.find(faultOfPhrase);
  if (faulty !== undefined) {
    throw new Refusal("invalid_request", `The phrase “${faulty}” ${faultOfPhrase(faulty)}.`);
  }
  return [...new Set(phrases.map((phrase) => phrase.trim().replace(/\s+/g, " ")))];
}
