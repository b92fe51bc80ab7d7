// What an agent did just before a hold.
import type { Micros } from "@/lib/core/base/time";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import type { Reader } from "@/lib/portal/db/platform";
import type { Decision, Hold, Prisma } from "@/prisma/generated/client";
import { decisionItemsOf } from "./decision-items";

const SHOWN = 5;

/** A session may go on for years, so only this many steps on each side of the hold are read. */
const NEARBY = 2000;

/**
 * By the gate's own clock on both sides, since evidence may arrive long after the hold. A step that
 * is known to be of another session is left out.
 */
export async function readJustBefore(
  reader: Reader,
  hold: Hold,
  createdAt: Micros,
): Promise<HoldDetail["just_before"]> {
  const { gateId, agentId, session, decisionId } = hold;
  const latest = (where: Prisma.DecisionWhereInput): Promise<Decision[]> =>
    reader.db.decision.findMany({
      where: { ...where, gateId, occurredAt: { lte: createdAt }, decisionId: { not: decisionId } },
      orderBy: [{ occurredAt: "desc" }, { entryIndex: "desc" }],
      take: SHOWN,
    });
  const ofAgent = agentId === null ? [] : await latest({ agentId });
  if (session === null) return decisionItemsOf(reader, ofAgent);
  const ofSession = await latest({ session, entryIndex: await nearbyInSession(reader, hold) });
  const rows = [...ofSession, ...ofAgent.filter((row) => row.session === null)];
  rows.sort((a, b) => Number(b.occurredAt - a.occurredAt || b.entryIndex - a.entryIndex));
  const items = await decisionItemsOf(reader, rows);
  return items.filter((item) => (item.session ?? session) === session).slice(0, SHOWN);
}

async function nearbyInSession(
  { db }: Reader,
  { gateId, session, openedIndex }: Hold,
): Promise<Prisma.BigIntFilter> {
  const edge = async (
    entryIndex: Prisma.BigIntFilter,
    order: Prisma.SortOrder,
  ): Promise<bigint | undefined> => {
    const row = await db.decision.findFirst({
      where: { gateId, session, entryIndex },
      select: { entryIndex: true },
      orderBy: { entryIndex: order },
      skip: NEARBY,
    });
    return row?.entryIndex;
  };
  return {
    gt: await edge({ lt: openedIndex }, "desc"),
    lt: await edge({ gt: openedIndex }, "asc"),
  };
}
