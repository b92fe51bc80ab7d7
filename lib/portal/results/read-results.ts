import { clockOf, type Entry } from "@/lib/core/protocol/entries";
import type { ActionResult, ResultFacts } from "@/lib/core/protocol/results-api";
import type { Reader } from "@/lib/portal/db/platform";
import { readSummaries, type Summary } from "@/lib/portal/envelopes/read-envelopes";
import { readEntries } from "@/lib/portal/log/read-entries";

export type ResultEntry = Entry<"action.reported">;

/** The entries that report on the actions at these entries, oldest first. */
export async function findResultIndexes({ db, orgId }: Reader, about: bigint[]): Promise<bigint[]> {
  if (about.length === 0) return [];
  const rows = await db.$queryRaw<{ index: bigint }[]>`
    SELECT entry_index AS index FROM action_result
    WHERE org_id = ${orgId} AND about_index = ANY (${about}::bigint[]) ORDER BY entry_index`;
  return rows.map(({ index }) => index);
}

export async function readResultEntries(reader: Reader, indexes: bigint[]): Promise<ResultEntry[]> {
  const stored = indexes.length === 0 ? [] : await readEntries(reader, { index: { in: indexes } });
  return stored.flatMap(({ entry }) => (entry?.type === "action.reported" ? [entry] : []));
}

/**
 * Reads once for all of `about`, and returns what was reported of any one of them. An action is
 * known by the entry that opened its hold, or else by that of its decision.
 */
export async function readResults(
  reader: Reader,
  about: bigint[],
): Promise<(index: bigint) => ResultFacts> {
  const entries = await readResultEntries(reader, await findResultIndexes(reader, about));
  const sealing = entries.flatMap(({ index, data }) => (data.envelope ? [BigInt(index)] : []));
  const summaries = sealing.length === 0 ? null : await readSummaries(reader, sealing);
  return (index) => {
    const [result = null, ...later_results] = entries
      .filter(({ data }) => data.about === Number(index))
      .map((entry) => resultOf(entry, summaries?.get(BigInt(entry.index))));
    return { result, later_results };
  };
}

function resultOf(entry: ResultEntry, ran: Summary | undefined): ActionResult {
  const { reported, differs, authority } = entry.data;
  return {
    ...reported,
    reported_at: clockOf(entry),
    differs,
    authority,
    log_index: entry.index,
    ran: ran ? { summary: ran.summary || null, erased: ran.isErased ?? false } : null,
  };
}
