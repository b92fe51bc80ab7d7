import type { Reader } from "@/lib/portal/db/platform";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import { positionOf, type StoredEntry } from "@/lib/portal/log/read-entries";
import { ungovernedRow } from "@/lib/portal/ungoverned/project-ungoverned";
import { Broken } from "./broken";

/** Compares each ungoverned action with its row among the decisions, and gives their number. */
export async function checkUngoverned(
  { db, orgId }: Reader,
  entries: StoredEntry[],
): Promise<number> {
  const records = entries.flatMap(({ entry, line }) =>
    entry?.type === "action.ungoverned" ? [{ entry, line }] : [],
  );
  if (records.length === 0) return 0;
  const stored = await db.decision.findMany({
    where: { orgId, entryIndex: { in: records.map(({ entry }) => entry.index) } },
  });
  const rows = new Map(stored.map((row) => [Number(row.entryIndex), row]));
  for (const { entry, line } of records) {
    const row = rows.get(entry.index);
    // A gate that sends evidence under the row's id adds a conflict, which is no part of this entry.
    const { conflicts = [] } = row ?? {};
    const fromLog = { ...ungovernedRow(orgId, entry.data, positionOf(entry, line)), conflicts };
    const column = row && differingColumn(row, fromLog);
    if (row && !column) continue;
    const fault = row ? `was changed (${column})` : "is missing";
    throw new Broken(
      entry.index,
      `The decisions table's copy of entry ${entry.index} ${fault}. The log itself is whole.`,
    );
  }
  return records.length;
}
