// A result is the machine's report and not the portal's knowledge, and every sentence says so.
import type { Authority, LoggedResult, ReportedResult } from "@/lib/core/protocol/result";

type Standing = { authority: Authority; differs: boolean };

const ENDINGS = {
  succeeded: "succeeded",
  failed: "failed",
  interrupted: "was interrupted",
  unknown: "ran, but not how it ended",
};

/** "failed with exit code 2", to follow "reported that it". */
export function endingWords({ status, exit_code }: ReportedResult): string {
  if (exit_code === null) return ENDINGS[status];
  return `${status === "unknown" ? "ran" : ENDINGS[status]} with exit code ${exit_code}`;
}

/** Null for an action that was approved or granted, and ran as asked. */
export function resultWarning({ authority, differs }: Standing): string | null {
  const what = differs
    ? "A different action was reported to have run"
    : "It was reported to have run";
  if (authority === "denied") return `${what}, though it was denied.`;
  if (authority === "unapproved") return `${what} without a valid approval.`;
  return differs ? `What was reported to have run is not what was ${authority}.` : null;
}

export function resultEntrySentence(data: LoggedResult, gate: string): string {
  const reporter = data.agent === null ? gate : `A machine of ${gate}`;
  const ending = `the action of entry ${data.about} ${endingWords(data.reported)}`;
  return `${reporter} reported that ${ending}. ${resultWarning(data) ?? ""}`.trim();
}
