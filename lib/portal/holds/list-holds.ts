import { Refusal } from "@/lib/core/base/errors";
import type { RecentReasons } from "@/lib/core/protocol/deciding-api";
import type { HoldItem, InboxQuery } from "@/lib/core/protocol/inbox-api";
import type { PortalStatus } from "@/lib/core/protocol/log-api";
import { ENVIRONMENT_SPELLINGS } from "@/lib/core/protocol/normalise";
import { onlyOwn, type Person, roleMay } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import {
  containsWords,
  equalsIfGiven,
  type Page,
  pageOf,
  readCursor,
} from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import { HOLD_JOINS, HOLD_TEXT } from "@/lib/portal/search/blocks";
import { findRows } from "@/lib/portal/search/find-rows";
import { type Hold, Prisma } from "@/prisma/generated/client";
import { expireHolds } from "./expire-holds";
import { holdItemsOf } from "./hold-items";

const { sql } = Prisma;

type PendingCounts = Pick<PortalStatus, "pending" | "pending_mine">;

interface Ordering {
  filter: Prisma.Sql;
  key: Prisma.Sql;
  keyLength: number;
  keyOf(hold: Hold): bigint[];
  order: Prisma.Sql;
  beyond: Prisma.Sql;
}

export async function listHolds(
  portal: Portal,
  person: Person,
  query: InboxQuery,
): Promise<Page<HoldItem>> {
  // Reading must go on while the log refuses to append.
  await expireHolds(portal).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const ordering = orderingOf(query.status);
  const cursor = readCursor(query.cursor, ordering.keyLength);
  return portal.log.snapshot(async (reader) => {
    const isByClosing = query.status !== undefined && query.status !== "pending";
    const read = (where: Prisma.Sql): Promise<{ id: string; key: bigint }[]> => reader.db.$queryRaw`
      SELECT hold.id, ${isByClosing ? sql`hold.closed_index` : sql`hold.opened_index`} AS key
        FROM hold ${HOLD_JOINS}
      WHERE hold.org_id = ${reader.orgId} AND ${where} AND ${ordering.filter}
        AND ${query.id ? sql`hold.id = ANY (${query.id}::text[])` : sql`TRUE`}
        AND ${equalsIfGiven(sql`hold.gate_id`, query.gate)}
        AND ${equalsIfGiven(sql`hold.requester_id`, onlyOwn(person))}
        AND ${query.mine === "true" ? awaits(person) : sql`TRUE`}
        AND ${inEnvironment(query.environment)}
        AND ${containsWords(HOLD_TEXT, query.q)}
        AND ${cursor.length > 0 ? sql`(${ordering.key}) ${ordering.beyond} (${Prisma.join(cursor)})` : sql`TRUE`}
      ORDER BY ${ordering.order} LIMIT ${query.limit + 1}`;
    const filters = [
      query.gate,
      onlyOwn(person),
      query.status === "closed" ? undefined : query.status,
    ];
    const search = {
      kind: "hold" as const,
      q: query.q,
      filters,
      column: sql`hold.closed_index`,
      before: isByClosing ? cursor[0] : undefined,
      limit: query.limit + 1,
    };
    // Only holds that have ended are indexed.
    const found = await (query.status === "pending" || query.mine === "true" || query.id
      ? read(sql`TRUE`)
      : findRows(reader, search, read));
    const ids = found.map(({ id }) => id);
    const holds = new Map(
      (await reader.db.hold.findMany({ where: { id: { in: ids } } })).map((hold) => [
        hold.id,
        hold,
      ]),
    );
    const page = pageOf(
      ids.flatMap((id) => holds.get(id) ?? []),
      query.limit,
      ordering.keyOf,
    );
    return { ...page, items: await holdItemsOf(reader, page.items) };
  });
}

export async function countPending({ db, orgId }: Reader, person: Person): Promise<PendingCounts> {
  const [counts] = await db.$queryRaw<[PendingCounts]>`
    SELECT count(*)::int AS pending,
      (count(*) FILTER (WHERE ${awaits(person)}))::int AS pending_mine FROM hold
    WHERE hold.org_id = ${orgId} AND ${orderingOf("pending").filter}
      AND ${equalsIfGiven(sql`hold.requester_id`, onlyOwn(person))}`;
  return counts;
}

/** A person's own latest reasons, from among the last holds that were closed. */
export async function readRecentReasons(
  { db, orgId }: Reader,
  person: Person,
): Promise<RecentReasons> {
  const holds = await db.$queryRaw<{ status: string; reason: string }[]>`
    SELECT status::text, closed_reason AS reason
    FROM (SELECT status, closed_reason, closed_index, decided_by FROM hold WHERE org_id = ${orgId}
      AND closed_index IS NOT NULL ORDER BY closed_index DESC LIMIT 1000) latest
    WHERE decided_by = ${person.email} AND length(closed_reason) <= 200 ORDER BY closed_index DESC`;
  const reasons = (status: HoldItem["status"]): string[] =>
    [...new Set(holds.filter((hold) => hold.status === status).map((hold) => hold.reason))].slice(
      0,
      3,
    );
  return { approve: reasons("approved"), deny: reasons("denied") };
}

function awaits({ id, role, teams }: Person): Prisma.Sql {
  if (!roleMay(role, "approve")) return sql`FALSE`;
  return sql`hold.status = 'pending'
    AND (cardinality(hold.teams) = 0 OR hold.teams && ${teams}::text[])
    AND ${id} <> ALL (hold.voters) AND hold.excluded_id IS DISTINCT FROM ${id}`;
}

/**
 * Whatever is not plainly dev or staging counts as production, so that no spelling keeps a hold out
 * of that filter.
 */
function inEnvironment(environment: InboxQuery["environment"]): Prisma.Sql {
  if (environment === undefined) return sql`TRUE`;
  const spelledAs = (spellings: string[]): Prisma.Sql =>
    sql`lower(btrim(hold.environment)) = ANY (${spellings}::text[])`;
  const { dev, staging } = ENVIRONMENT_SPELLINGS;
  return environment === "production"
    ? sql`NOT ${spelledAs([...dev, ...staging])}`
    : spelledAs(ENVIRONMENT_SPELLINGS[environment]);
}

/**
 * Every key ends in a log index, which is unique, so no row is skipped or repeated between pages.
 */
function orderingOf(status: InboxQuery["status"]): Ordering {
  if (status === "pending") {
    const key = sql`hold.expires_at, hold.opened_index`;
    const filter = sql`hold.status = 'pending' AND hold.expires_at > ${now()}`;
    return {
      filter,
      key,
      keyLength: 2,
      keyOf: (hold) => [hold.expiresAt, hold.openedIndex],
      order: key,
      beyond: sql`>`,
    };
  }
  const newestFirst = (key: Prisma.Sql): Omit<Ordering, "filter" | "keyOf"> => ({
    key,
    keyLength: 1,
    order: sql`${key} DESC`,
    beyond: sql`<`,
  });
  if (status === undefined) {
    return {
      filter: sql`TRUE`,
      keyOf: (hold) => [hold.openedIndex],
      ...newestFirst(sql`hold.opened_index`),
    };
  }
  const filter =
    status === "closed"
      ? sql`hold.closed_index IS NOT NULL`
      : sql`hold.status = ${status}::hold_status`;
  return {
    filter,
    keyOf: (hold) => [hold.closedIndex ?? 0n],
    ...newestFirst(sql`hold.closed_index`),
  };
}
