import { Refusal } from "@/lib/base/errors";
import type { Portal } from "@/lib/evidence/log";
import { now } from "@/lib/platform/clock";
import { containsWords, equalsIfGiven, type Page, pageOf, readCursor } from "@/lib/platform/paging";
import type { Reader } from "@/lib/platform/platform";
import { ENVIRONMENT_SPELLINGS } from "@/lib/protocol/fold";
import type { HoldItem, InboxQuery, RecentReasons } from "@/lib/protocol/inbox-api";
import { onlyOwn, type Person, roleMay } from "@/lib/protocol/permissions";
import { type Hold, Prisma } from "@/prisma/generated/client";
import { expireHolds } from "./expire-holds";
import { holdItemsOf } from "./hold-items";

const { sql } = Prisma;

interface Ordering {
  filter: Prisma.Sql;
  key: Prisma.Sql;
  keyLength: number;
  keyOf(hold: Hold): bigint[];
  order: Prisma.Sql;
  beyond: Prisma.Sql;
}

const SEARCHED = sql`concat_ws(' ', hold.id, hold.hold_id, hold.decision_id, hold.verb, hold.environment, hold.system, hold.agent_id, hold.session, hold.rule,
  hold.decided_by, hold.closed_reason, gate.name, envelope.summary)`;

export async function listHolds(portal: Portal, person: Person, query: InboxQuery): Promise<Page<HoldItem>> {
  // Reading must go on while the log refuses to append.
  await expireHolds(portal).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const ordering = orderingOf(query.status);
  const cursor = readCursor(query.cursor, ordering.keyLength);
  return portal.log.snapshot(async (reader) => {
    const found = await reader.db.$queryRaw<{ id: string }[]>`
      SELECT hold.id FROM hold
      LEFT JOIN gate ON gate.id = hold.gate_id
      LEFT JOIN envelope ON envelope.org_id = hold.org_id AND envelope.entry_index = hold.opened_index
      WHERE hold.org_id = ${reader.orgId} AND ${ordering.filter}
        AND ${equalsIfGiven(sql`hold.gate_id`, query.gate)}
        AND ${equalsIfGiven(sql`hold.requester_id`, onlyOwn(person))}
        AND ${query.mine === "true" ? awaits(person) : sql`TRUE`}
        AND ${inEnvironment(query.environment)}
        AND ${containsWords(SEARCHED, query.q)}
        AND ${cursor.length > 0 ? sql`(${ordering.key}) ${ordering.beyond} (${Prisma.join(cursor)})` : sql`TRUE`}
      ORDER BY ${ordering.order} LIMIT ${query.limit + 1}`;
    const ids = found.map(({ id }) => id);
    const holds = new Map((await reader.db.hold.findMany({ where: { id: { in: ids } } })).map((hold) => [hold.id, hold]));
    const page = pageOf(ids.flatMap((id) => holds.get(id) ?? []), query.limit, ordering.keyOf);
    return { ...page, items: await holdItemsOf(reader, page.items) };
  });
}

export function countPending({ db, orgId }: Reader, person: Person): Promise<number> {
  return db.hold.count({ where: { orgId, requesterId: onlyOwn(person), status: "pending", expiresAt: { gt: now() } } });
}

/** A person's own latest reasons, from among the last holds that were closed. */
export async function readRecentReasons({ db, orgId }: Reader, person: Person): Promise<RecentReasons> {
  const holds = await db.$queryRaw<{ status: string; reason: string }[]>`
    SELECT status::text, closed_reason AS reason
    FROM (SELECT * FROM hold WHERE org_id = ${orgId} AND closed_index IS NOT NULL ORDER BY closed_index DESC LIMIT 1000) latest
    WHERE decided_by = ${person.email} AND length(closed_reason) <= 200 ORDER BY closed_index DESC`;
  const reasons = (status: HoldItem["status"]): string[] => [...new Set(holds.filter((hold) => hold.status === status).map((hold) => hold.reason))].slice(0, 3);
  return { approve: reasons("approved"), deny: reasons("denied") };
}

function awaits({ id, role, teams }: Person): Prisma.Sql {
  if (!roleMay(role, "approve")) return sql`FALSE`;
  return sql`hold.status = 'pending' AND (cardinality(hold.teams) = 0 OR hold.teams && ${teams}::text[]) AND ${id} <> ALL (hold.voters) AND hold.excluded_id IS DISTINCT FROM ${id}`;
}

/** Whatever is not plainly dev or staging counts as production, so that no spelling keeps a hold out of that filter. */
function inEnvironment(environment: InboxQuery["environment"]): Prisma.Sql {
  if (environment === undefined) return sql`TRUE`;
  const spelledAs = (spellings: string[]): Prisma.Sql => sql`lower(btrim(hold.environment)) = ANY (${spellings}::text[])`;
  const { dev, staging } = ENVIRONMENT_SPELLINGS;
  return environment === "production" ? sql`NOT ${spelledAs([...dev, ...staging])}` : spelledAs(ENVIRONMENT_SPELLINGS[environment]);
}

/** Every key ends in a log index, which is unique, so no row is skipped or repeated between pages. */
function orderingOf(status: InboxQuery["status"]): Ordering {
  if (status === "pending") {
    const key = sql`hold.expires_at, hold.opened_index`;
    const filter = sql`hold.status = 'pending' AND hold.expires_at > ${now()}`;
    return { filter, key, keyLength: 2, keyOf: (hold) => [hold.expiresAt, hold.openedIndex], order: key, beyond: sql`>` };
  }
  const newestFirst = (key: Prisma.Sql): Omit<Ordering, "filter" | "keyOf"> => ({ key, keyLength: 1, order: sql`${key} DESC`, beyond: sql`<` });
  if (status === undefined) return { filter: sql`TRUE`, keyOf: (hold) => [hold.openedIndex], ...newestFirst(sql`hold.opened_index`) };
  const filter = status === "closed" ? sql`hold.closed_index IS NOT NULL` : sql`hold.status = ${status}::hold_status`;
  return { filter, keyOf: (hold) => [hold.closedIndex ?? 0n], ...newestFirst(sql`hold.closed_index`) };
}
