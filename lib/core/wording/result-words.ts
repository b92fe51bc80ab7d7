// A result is the machine's report and not the portal's knowledge, and every sentence says so.
import type { HoldItem } from "@/lib/core/protocol/inbox-api";
import type { LoggedResult, ReportedResult } from "@/lib/core/protocol/result";
import type { ActionResult, ResultFacts } from "@/lib/core/protocol/results-api";
import { spanWords } from "./durations";

type Standing = Pick<LoggedResult, "authority" | "differs">;

export type Approval = Pick<HoldItem, "status" | "spent_at" | "void_at" | "policy">;

const ENDINGS = {
  succeeded: "succeeded",
  failed: "failed",
  interrupted: "was interrupted",
  unknown: "ran, but not how it ended",
};

export const NO_RESULT = "Used, and no result was reported";

/** "failed with exit code 2", to follow "reported that it". */
export function endingWords({
  status,
  exit_code,
}: Pick<ReportedResult, "status" | "exit_code">): string {
  if (exit_code === null) return ENDINGS[status];
  return `${status === "unknown" ? "ran" : ENDINGS[status]} with exit code ${exit_code}`;
}

/** For a list. */
export function resultLabel({ status, exit_code }: ReportedResult): string {
  const code = exit_code && status !== "succeeded" ? `, exit code ${exit_code}` : "";
  return `Reported: ${status === "unknown" ? "ran, outcome unknown" : status}${code}`;
}

export function resultSentence(result: ReportedResult): string {
  const took = result.duration_ms === null ? "" : ` It took ${durationWords(result.duration_ms)}.`;
  return `Its machine reported that it ${endingWords(result)}.${took}`;
}

export function durationWords(ms: number): string {
  return ms < 1000 ? `${ms} ms` : spanWords(ms / 1000);
}

/** Oldest first. */
export function reportsOf({ result, later_results }: ResultFacts): ActionResult[] {
  return result ? [result, ...later_results] : [];
}

/** Null for an action that was approved or granted, and ran as asked. */
export function resultWarning({ authority, differs }: Standing): string | null {
  const ran = `Reported: ${differs ? "a different action" : "it"} ran`;
  if (authority === "denied") return `${ran}, despite the denial`;
  if (authority === "unapproved") return `${ran} without a valid approval`;
  const allowed = authority === "approved_at_gate" ? "approved at its gate" : authority;
  return differs ? `Reported: what ran is not what was ${allowed}` : null;
}

/** Of any report, since a harmless first one must not hide a later. */
export function warningsOf(facts: ResultFacts): string[] {
  return [...new Set(reportsOf(facts).flatMap((report) => resultWarning(report) ?? []))];
}

/**
 * What is known of an approval with no result, and null for any other hold. Another engine spends
 * its own approvals, so the portal cannot say that one of those is unused.
 */
export function silenceWords(hold: Approval, isPastDeadline: boolean): string | null {
  if (hold.status !== "approved") return null;
  if (hold.spent_at) return NO_RESULT;
  if (hold.policy === null) return "No use or result was reported";
  return hold.void_at || isPastDeadline ? "Not used" : "Not used yet";
}

/** Sentences for plain text: any warnings, and then each report, or else the silence. */
export function resultLines(hold: HoldItem, isPastDeadline: boolean): string[] {
  if (hold.task_id) return [];
  if (!hold.result) {
    const silence = silenceWords(hold, isPastDeadline);
    return silence ? [`${silence}.`] : [];
  }
  return [
    ...warningsOf(hold).map((warning) => `Warning. ${warning}.`),
    resultSentence(hold.result),
    ...hold.later_results.map((later) => `A later report says that it ${endingWords(later)}.`),
  ];
}

export function resultEntrySentence(data: LoggedResult, gate: string): string {
  const reporter = data.agent === null ? gate : `A machine of ${gate}`;
  const ending = `the action of entry ${data.about} ${endingWords(data.reported)}`;
  const remarks = [
    data.authority === "approved_at_gate" && "Its gate says that it was approved there.",
    data.authority === "denied" && "It had been denied.",
    data.authority === "unapproved" && "It had no valid approval.",
    data.differs && "By this report, what ran is not what was asked.",
  ];
  return [`${reporter} reported that ${ending}.`, ...remarks.filter(Boolean)].join(" ");
}
