import { groupBy } from "@/lib/core/base/group-by";
import { authorityOfHold } from "@/lib/core/results/authority";
import type { Reader } from "@/lib/portal/db/platform";
import { projectHold } from "@/lib/portal/holds/project-hold";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { standingOf } from "@/lib/portal/results/authority";
import type { ResultEntry } from "@/lib/portal/results/read-results";
import { Broken } from "./broken";

export const STRAY_RESULT = "The results table has a row that no entry records.";

export async function checkResults(
  reader: Reader,
  entries: StoredEntry[],
  range: { gte: number; lt: number },
): Promise<void> {
  const { db, orgId } = reader;
  const rows = await db.result.findMany({ where: { orgId, entryIndex: range } });
  const abouts = new Map(rows.map((row) => [Number(row.entryIndex), Number(row.aboutIndex)]));
  const results = entries.flatMap(({ entry }) =>
    entry?.type === "action.reported" ? [entry] : [],
  );
  for (const { index, data } of results) {
    if (abouts.get(index) === data.about) continue;
    const fault = abouts.has(index) ? "was changed" : "is missing";
    throw new Broken(
      index,
      `The results table's copy of entry ${index} ${fault}. The log itself is whole.`,
    );
  }
  if (rows.length > results.length) throw new Broken(null, STRAY_RESULT);
  await checkAuthorities(reader, results);
}

/** A result's authority is read from its hold's row, which could be changed and put back. */
async function checkAuthorities(reader: Reader, results: ResultEntry[]): Promise<void> {
  const ofHolds = results.filter(({ data }) => data.hold !== null);
  if (ofHolds.length === 0) return;
  const histories = await readEntries(reader, {
    hold: { in: ofHolds.flatMap(({ data }) => data.hold ?? []) },
  });
  const byHold = groupBy(
    histories,
    ({ entry }) => entry && "hold" in entry.data && entry.data.hold,
  );
  for (const { index, data } of ofHolds) {
    const before = (byHold.get(data.hold) ?? []).filter((stored) => stored.index < index);
    const hold = projectHold(reader.orgId, before);
    const closing = before.find(({ entry }) => entry?.type === "hold.resolved_at_gate")?.entry;
    const standing = hold && !("problem" in hold) ? standingOf(hold, closing) : null;
    if (standing && authorityOfHold(standing) === data.authority) continue;
    throw new Broken(
      index,
      `Entry ${index} calls its action ${data.authority}, which its hold's entries do not bear out.`,
    );
  }
}
