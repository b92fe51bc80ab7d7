import { Refusal } from "@/lib/core/base/errors";
import { formatOptionalTime } from "@/lib/core/base/time";
import { DEFAULT_POLICY } from "@/lib/core/policy/default-policy";
import type { Policy } from "@/lib/core/protocol/policy";
import type { PolicyVersion, PolicyView } from "@/lib/core/protocol/policy-api";
import type { Reader } from "@/lib/portal/db/platform";
import { readControlsToShow } from "@/lib/portal/gates/read-controls";
import type { Portal } from "@/lib/portal/log/log";

const COUNTED_DECISIONS = 10_000;
/** Where gates push their own evidence, the search for those would otherwise read the whole log. */
const SEARCHED_ENTRIES = 200_000n;

type Version = PolicyVersion & { policy: Policy };

/** Newest first. There is always one. */
export async function readVersions(portal: Portal): Promise<Version[]> {
  const { versions } = await readControlsToShow(portal);
  if (versions.length === 0) {
    return [{ version: 1, policy: DEFAULT_POLICY, entry: null, time: null, by: null, note: null }];
  }
  return versions
    .map(({ data, index, time, actor }) => ({
      ...data,
      entry: index,
      time,
      by: actor.name ?? null,
    }))
    .reverse();
}

/** With no `version`, the one in force. */
export async function readVersion(portal: Portal, version?: number): Promise<Version> {
  const found = (await readVersions(portal)).find(
    (one) => one.version === (version ?? one.version),
  );
  if (!found) throw new Refusal("not_found", `The policy has no version ${version}.`);
  return found;
}

export async function readFired({ db, orgId }: Reader): Promise<PolicyView["fired"]> {
  const last = await db.decision.findFirst({ where: { orgId }, orderBy: { entryIndex: "desc" } });
  const after = (last?.entryIndex ?? 0n) - SEARCHED_ENTRIES;
  const rows = await db.$queryRaw<
    { rule: string; matched: number; decided: number; since: bigint }[]
  >`
    SELECT one AS rule, count(*)::int AS matched,
      (count(*) FILTER (WHERE one = deciding))::int AS decided,
      min(min(received_at)) OVER () AS since
    FROM (
      SELECT matched, coalesce(observed_rule, rule) AS deciding, received_at FROM decision
      WHERE org_id = ${orgId} AND policy IS NOT NULL AND entry_index > ${after}
      ORDER BY entry_index DESC LIMIT ${COUNTED_DECISIONS}
    ) latest, unnest(matched) AS one GROUP BY one`;
  return {
    decisions: rows.reduce((sum, { decided }) => sum + decided, 0),
    since: formatOptionalTime(rows[0]?.since ?? null),
    rules: rows,
  };
}
