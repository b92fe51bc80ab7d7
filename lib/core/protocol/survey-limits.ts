// What the client shares with the schemas of a machine's report. It imports no schema library.
export const SURVEY_LIMITS = { hooks: 100, findings: 50, findingCharacters: 2000 };

export function isLost(state: string | null | undefined): boolean {
  return state === "off" || state === "removed";
}
