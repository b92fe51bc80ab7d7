import { ENDING_TYPES } from "@/lib/core/grants/endings";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { Reader } from "@/lib/portal/db/platform";

/** Short, because on the embedded database every gate waits while a query runs. */
export const ENTRIES_A_QUERY = 5000;

/** What a period needs of the grants that were given before it. */
export interface EarlierGrants {
  /** The entries that gave, used or may have ended them. */
  indexes: number[];
  /** The holds that they came from. */
  holds: string[];
  /** The entry that gave the oldest of them that the period uses, if it uses one. */
  oldestUsed: number | null;
}

interface Mention {
  index: bigint;
  id: string;
  is_use: boolean;
}

/** They are those whose time reaches the period `[start, end)`, and those that it names. */
export async function findEarlierGrants(
  reader: Reader,
  from: string,
  start: number,
  end: number,
): Promise<EarlierGrants> {
  const { db, orgId } = reader;
  const inPeriod = start === 0 ? [] : await findMentions(reader, start, end);
  const named = [...new Set(inPeriod.map(({ id }) => id))];
  const given: { index: bigint; id: string; hold: string }[] = [];
  for (let low = 0; low < start; low += ENTRIES_A_QUERY) {
    const found = await db.$queryRaw<typeof given>`
      WITH given AS MATERIALIZED (
        SELECT index, hold, line::json -> 'data' AS data FROM log_entry
        WHERE org_id = ${orgId} AND type = 'grant.given'
          AND index >= ${low} AND index < ${Math.min(low + ENTRIES_A_QUERY, start)}
      )
      SELECT index, hold, data ->> 'grant' AS id FROM given
      WHERE data ->> 'expires_at' > ${from} COLLATE "C" OR data ->> 'grant' = ANY (${named}::text[])
      ORDER BY index`;
    given.push(...found);
  }
  const [oldest] = given;
  if (!oldest) return { indexes: [], holds: [], oldestUsed: null };

  const ids = new Set(given.map(({ id }) => id));
  const earlier = await findMentions(reader, Number(oldest.index), start);
  const endings = await db.logEntry.findMany({
    where: { orgId, type: { in: ENDING_TYPES }, index: { gt: oldest.index, lt: start } },
    select: { index: true },
  });
  const used = new Set(inPeriod.flatMap(({ id, is_use }) => (is_use ? id : [])));
  const oldestUsed = given.find(({ id }) => used.has(id));
  return {
    indexes: [...given, ...earlier.filter(({ id }) => ids.has(id)), ...endings].map(({ index }) =>
      Number(index),
    ),
    holds: given.map(({ hold }) => hold),
    oldestUsed: oldestUsed ? Number(oldestUsed.index) : null,
  };
}

/** The entries in `[start, end)` that use or end a grant, or give the result of a use. */
async function findMentions({ db, orgId }: Reader, start: number, end: number): Promise<Mention[]> {
  const mentions: Mention[] = [];
  for (let low = start; low < end; low += ENTRIES_A_QUERY) {
    const high = Math.min(low + ENTRIES_A_QUERY, end);
    const found = await db.$queryRaw<Mention[]>`
      SELECT index, line::json #>> '{data,grant,id}' AS id, true AS is_use
      FROM decision JOIN log_entry ON log_entry.org_id = decision.org_id AND index = entry_index
      WHERE decision.org_id = ${orgId} AND entry_index >= ${low} AND entry_index < ${high}
        AND rule = ${RULES.granted} AND type = 'decision.made'
      UNION ALL
      SELECT index, line::json #>> '{data,grant}', false FROM log_entry
      WHERE org_id = ${orgId} AND type = 'grant.ended' AND index >= ${low} AND index < ${high}
      UNION ALL
      SELECT index, line::json #>> '{data,grant}', false FROM log_entry
      WHERE org_id = ${orgId} AND type = 'action.reported' AND hold IS NULL
        AND index >= ${low} AND index < ${high} AND line::json #>> '{data,grant}' IS NOT NULL`;
    mentions.push(...found);
  }
  return mentions;
}
