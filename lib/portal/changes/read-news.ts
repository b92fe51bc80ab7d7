// These reads prove nothing. They only tell a page when to fetch, and what it fetches is checked.
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { type Entry, parseEntry } from "@/lib/core/protocol/entries";
import { type Subject, subjectOf } from "@/lib/core/protocol/subjects";
import type { Reader } from "@/lib/portal/db/platform";
import { readEntries } from "@/lib/portal/log/read-entries";

/** Beyond these it is cheaper that pages fetch everything, as after a night with none open. */
const MOST_ENTRIES = 20_000;
const MOST_NEWS = 500;

export interface Place {
  index: number;
  time: string;
}

interface News {
  subject: Subject;
  /** Whose hold, grant, task, agent or account it is about, and who did it. */
  members: string[];
  time: string;
}

/** Null if the last entry cannot be read. The log then takes no more, and the status says why. */
export async function readNewest(reader: Reader): Promise<Place | null> {
  const head = await reader.db.logHead.findUnique({ where: { orgId: reader.orgId } });
  const index = (claimedHead(head?.checkpoint ?? "")?.size ?? 0) - 1;
  const entry = (await readEntries(reader, { index }))[0]?.entry;
  return entry ? { index, time: entry.time } : null;
}

/**
 * The entries after `after` and up to `last`, in order, without the routine decisions. Null if
 * there is no telling.
 */
export async function readNews(
  reader: Reader,
  after: number,
  last: number,
): Promise<News[] | null> {
  if (last - after > MOST_ENTRIES) return null;
  // A quote within a text is escaped, so these patterns match only the fields themselves. A gate
  // may also report on a held decision without naming its hold.
  const rows = await reader.db.$queryRaw<{ line: string }[]>`
    SELECT line FROM log_entry
    WHERE org_id = ${reader.orgId} AND index > ${after} AND index <= ${last}
      AND (type NOT IN ('decision.made', 'decision.received')
        OR line LIKE '%"hold_id":"%' OR line LIKE '%"grant":{%'
        OR (type = 'decision.received' AND (
          SELECT TRUE FROM decision JOIN hold USING (gate_id, decision_id)
          WHERE decision.org_id = log_entry.org_id AND entry_index = index LIMIT 1)))
    ORDER BY index LIMIT ${MOST_NEWS + 1}`;
  const entries = rows.flatMap(({ line }) => parseEntry(line) ?? []);
  if (entries.length > MOST_NEWS || entries.length < rows.length) return null;
  const requesters = await readRequesters(reader, entries.flatMap(thingsOf));
  return entries.map((entry) => ({
    subject: subjectOf(entry.type),
    members: [...membersOf(entry), ...thingsOf(entry).flatMap((id) => requesters.get(id) ?? [])],
    time: entry.time,
  }));
}

function membersOf({ actor, data }: Entry): string[] {
  const named = ["member" in data && data.member, "requester" in data && data.requester];
  return [actor.type === "user" && actor, ...named].flatMap((one) =>
    one && typeof one === "object" ? one.id : [],
  );
}

/** The ids of the hold, grant and task that an entry is about. */
function thingsOf({ data }: Entry): string[] {
  const ids = [
    "hold" in data && data.hold,
    "grant" in data && data.grant,
    "task" in data && data.task,
  ];
  return ids.filter((id) => typeof id === "string");
}

async function readRequesters({ db }: Reader, ids: string[]): Promise<Map<string, string | null>> {
  if (ids.length === 0) return new Map();
  const rows = await db.$queryRaw<{ id: string; requester_id: string | null }[]>`
    SELECT id, requester_id FROM hold WHERE id = ANY (${ids}::text[])
    UNION ALL SELECT id, requester_id FROM session_grant WHERE id = ANY (${ids}::text[])
    UNION ALL SELECT id, requester_id FROM task WHERE id = ANY (${ids}::text[])`;
  return new Map(rows.map((row) => [row.id, row.requester_id]));
}
