import type { Reader } from "@/lib/portal/db/platform";
import { readGrantEntries } from "@/lib/portal/grants/grant-entries";
import { givenRow } from "@/lib/portal/grants/grant-rows";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import type { StoredEntry } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";

export const STRAY_GRANT = "The grants table has a row that no entry records.";

export async function checkGrants(
  reader: Reader,
  entries: StoredEntry[],
  range: { gte: number; lt: number },
): Promise<void> {
  const { db, orgId } = reader;
  const rows = await db.grant.findMany({ where: { orgId, givenIndex: range } });
  const given = entries.flatMap(({ entry }) => (entry?.type === "grant.given" ? [entry] : []));
  for (const { index, data } of given) {
    // Nothing follows a grant's ending, so its last two entries say how it stands.
    const latest = await readGrantEntries(reader, data.grant, 2);
    const ending = latest.find((entry) => entry.type === "grant.ended");
    const used = latest.find((entry) => entry.type === "decision.made")?.data.grant?.use ?? 0;
    const row = rows.find(({ id }) => id === data.grant);
    const column =
      row &&
      differingColumn(row, {
        ...givenRow(orgId, data, index),
        usesLeft: data.uses - used,
        endedIndex: ending ? BigInt(ending.index) : null,
      });
    if (row && !column) continue;
    const fault = row ? `was changed (${column})` : "is missing";
    throw new Broken(
      index,
      `The grants table's copy of entry ${index} ${fault}. The log itself is whole.`,
    );
  }
  if (rows.length > given.length) throw new Broken(null, STRAY_GRANT);
}
