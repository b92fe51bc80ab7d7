import { Refusal } from "@/lib/base/errors";
import type { Commit } from "@/lib/evidence/commit";
import { readEntries } from "@/lib/evidence/read-entries";
import type { Reader } from "@/lib/platform/platform";
import type { FindingResponse } from "@/lib/protocol/attestations-api";
import { type EntryData, userActor } from "@/lib/protocol/entries";
import type { Person } from "@/lib/protocol/permissions";
import { findingKinds } from "@/lib/report/finding-kinds";
import type { Report } from "@/lib/report/report-format";

/** A response is an entry of its own time, so it is signed into the period in which it was made. The finding itself never goes away. */
export function respondToFinding(commit: Commit, by: Person, data: EntryData<"finding.responded">): void {
  const [, code = "", index] = /^(\w+):(0|[1-9]\d{0,14})$/.exec(data.finding) ?? [];
  if (!Object.hasOwn(findingKinds, code) || Number(index) >= commit.tip.frontier.size) {
    throw new Refusal("invalid_request", "finding must be a finding's id from a report, such as late_delivery:41.");
  }
  commit.append("finding.responded", userActor(by), data);
}

export async function readResponses(reader: Reader, { scope: { entries } }: Report): Promise<FindingResponse[]> {
  const [first, last] = [entries.first_index ?? 0, entries.last_index ?? -1];
  return (await readEntries(reader, { type: "finding.responded", index: { gte: first } })).flatMap(({ entry }) => {
    if (entry?.type !== "finding.responded") return [];
    const about = Number(entry.data.finding.split(":")[1]);
    return about >= first && about <= last ? { ...entry.data, by: entry.actor.name ?? entry.actor.id, time: entry.time, entry: entry.index } : [];
  });
}
