import type { Reader } from "@/lib/portal/db/platform";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { screenedColumns } from "@/lib/portal/tasks/project-task";
import { Broken } from "./broken";

export async function checkTasks(
  reader: Reader,
  entries: StoredEntry[],
  range: { gte: number; lt: number },
): Promise<void> {
  const { db, orgId } = reader;
  const steps = entries.flatMap(({ entry }) =>
    entry?.type === "task.screened" || entry?.type === "task.planned" ? [entry] : [],
  );
  const rows = await db.task.findMany({
    where: {
      orgId,
      OR: [{ entryIndex: range }, { id: { in: steps.map(({ data }) => data.task) } }],
    },
  });
  const byId = new Map(rows.map((row) => [row.id, row]));
  for (const entry of steps) {
    const row = byId.get(entry.data.task);
    const column =
      row &&
      differingColumn(
        row,
        entry.type === "task.screened"
          ? screenedColumns(orgId, entry)
          : { plannedIndex: BigInt(entry.index), status: entry.data.status },
      );
    if (!row || column) {
      throw new Broken(
        entry.index,
        `The tasks table's copy of entry ${entry.index} ${row ? `was changed (${column})` : "is missing"}. The log itself is whole.`,
      );
    }
  }
  const plans =
    rows.length === 0
      ? []
      : await readEntries(reader, {
          type: "task.planned",
          index: { in: rows.flatMap(({ plannedIndex }) => plannedIndex ?? []) },
        });
  const planned = new Set(
    plans.flatMap(({ entry }) => (entry?.type === "task.planned" ? entry.data.task : [])),
  );
  const logged = new Set(steps.map(({ data }) => data.task));
  if (
    rows.some(
      ({ id, plannedIndex }) => !logged.has(id) || (plannedIndex !== null && !planned.has(id)),
    )
  ) {
    throw new Broken(null, "The tasks table has a task or a plan that no entry records.");
  }
}
