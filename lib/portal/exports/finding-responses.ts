import type { AnyReport } from "@/lib/audit/report/versions";
import { Refusal } from "@/lib/core/base/errors";
import type { FindingResponse } from "@/lib/core/protocol/attestations-api";
import type { Reader } from "@/lib/portal/db/platform";
import { readEntries } from "@/lib/portal/log/read-entries";

/**
 * A report lists only the first findings of each code. Where it has more, any entry of its period
 * may be one of them.
 */
export async function requireFinding({ db, orgId }: Reader, id: string): Promise<void> {
  const [, code = "", index = "-1"] = /^(\w+):(0|[1-9]\d{0,14})$/.exec(id) ?? [];
  const found = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM attestation, json_array_elements(report::json -> 'findings') AS kind
    WHERE org_id = ${orgId} AND status = 'ready' AND kind ->> 'code' = ${code} AND (
      EXISTS (SELECT FROM json_array_elements(kind -> 'first') AS finding WHERE finding ->> 'id' = ${id})
      OR (kind ->> 'count')::bigint > json_array_length(kind -> 'first')
        AND ${index}::bigint BETWEEN (report::json #>> '{scope,entries,first_index}')::bigint
          AND (report::json #>> '{scope,entries,last_index}')::bigint
    ) LIMIT 1`;
  if (found.length === 0) {
    throw new Refusal(
      "invalid_request",
      "finding must be a finding's id from one of this portal's reports, such as late_delivery:41.",
    );
  }
}

export async function readResponses(
  reader: Reader,
  { scope: { entries } }: AnyReport,
): Promise<FindingResponse[]> {
  const first = entries.first_index ?? 0;
  const last = entries.last_index ?? -1;
  return (await readEntries(reader, { type: "finding.responded", index: { gte: first } })).flatMap(
    ({ entry }) => {
      if (entry?.type !== "finding.responded") return [];
      const about = Number(entry.data.finding.split(":")[1]);
      return about >= first && about <= last
        ? {
            ...entry.data,
            by: entry.actor.name ?? entry.actor.id,
            time: entry.time,
            entry: entry.index,
          }
        : [];
    },
  );
}
