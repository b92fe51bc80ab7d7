// One agent conversation: what it did, in order, and how far it has used its budgets.
import { Refusal } from "@/lib/core/base/errors";
import { limitOf, NOTHING_USED } from "@/lib/core/policy/budgets";
import type { SessionStep, SessionView, StepsQuery } from "@/lib/core/protocol/controls-api";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import { equalsIfGiven, type Page, pageOf, readCursor } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import { keyOf } from "@/lib/portal/decisions/decision-rows";
import { pauseItemOf, readControlsToShow } from "@/lib/portal/gates/read-controls";
import { findGate } from "@/lib/portal/gates/read-gates";
import { decisionItemsOf } from "@/lib/portal/holds/decision-items";
import { holdItemsOf } from "@/lib/portal/holds/hold-items";
import type { Portal } from "@/lib/portal/log/log";
import { Prisma } from "@/prisma/generated/client";
import { readUsage } from "./read-usage";

const { sql } = Prisma;

export async function readSession(
  portal: Portal,
  person: Person,
  gateId: string,
  session: string,
): Promise<SessionView> {
  const { db } = portal;
  const gate = await findGate(portal, gateId);
  const where = { gateId, session, requesterId: onlyOwn(person) };
  const decided = await db.decision.findFirst({
    where: { ...where, policy: { not: null } },
    orderBy: { entryIndex: "desc" },
  });
  const known =
    decided ?? (await db.hold.findFirst({ where })) ?? (await db.decision.findFirst({ where }));
  if (!known) throw new Refusal("not_found", "This gate has no such session.");
  const controls = await readControlsToShow(portal);
  const { budgets } = controls.current.policy;
  const used =
    (await readUsage(portal, [{ gate: gateId, session }], now())).get(keyOf(gateId, session)) ??
    NOTHING_USED;
  const counts = (["deletions", "sends", "objects"] as const).map((name) => ({
    name,
    used: used[name],
    limit: budgets[name],
  }));
  const money = Object.entries(used.money).map(([currency, amount]) => ({
    currency,
    used: amount,
    limit: limitOf(budgets, currency),
  }));
  const stop = controls.pauseOf({ gate: gateId, session });
  // Anyone can send another's session id, which must not show a developer what that other did.
  const isShared =
    onlyOwn(person) !== undefined &&
    (await db.decision.count({ where: { gateId, session } })) >
      (await db.decision.count({ where }));
  return {
    gate,
    session,
    agent_id: known.agentId,
    stopped: stop
      ? {
          ...pauseItemOf(stop, new Map([[gate.id, gate.name]])),
          ...(isShared && { by: "A reviewer", reason: "" }),
        }
      : null,
    budgets:
      decided && !isShared
        ? {
            counts,
            money,
            money_share: money.reduce(
              (share, one) => share + (one.limit === 0 ? 1 : one.used / one.limit),
              0,
            ),
          }
        : null,
  };
}

export async function listSteps(
  reader: Reader,
  person: Person,
  gateId: string,
  { session, order, cursor, limit }: StepsQuery,
): Promise<Page<SessionStep>> {
  const { db, orgId } = reader;
  const [last] = readCursor(cursor, 1);
  const own = sql`org_id = ${orgId} AND gate_id = ${gateId} AND session = ${session}
    AND ${equalsIfGiven(sql`requester_id`, onlyOwn(person))}`;
  const [beyond, direction] = order === "oldest" ? [sql`>`, sql`ASC`] : [sql`<`, sql`DESC`];
  const found = await db.$queryRaw<{ index: bigint }[]>`
    SELECT index FROM (
      SELECT entry_index AS index FROM decision WHERE ${own}
      UNION ALL
      SELECT opened_index FROM hold WHERE ${own} AND NOT EXISTS (
        SELECT FROM decision
        WHERE gate_id = hold.gate_id AND decision_id = hold.decision_id AND session = hold.session)
    ) step WHERE ${last === undefined ? sql`TRUE` : sql`index ${beyond} ${last}`}
      ORDER BY index ${direction} LIMIT ${limit + 1}`;
  const page = pageOf(
    found.map(({ index }) => index),
    limit,
    (index) => [index],
  );
  const decisions = await decisionItemsOf(
    reader,
    await db.decision.findMany({ where: { orgId, entryIndex: { in: page.items } } }),
  );
  const holds = await holdItemsOf(
    reader,
    await db.hold.findMany({ where: { orgId, openedIndex: { in: page.items } } }),
  );
  const stepAt = (index: number): SessionStep => ({
    log_index: index,
    decision: decisions.find(({ log_index }) => log_index === index) ?? null,
    hold: holds.find(({ opened_index }) => opened_index === index) ?? null,
  });
  return { ...page, items: page.items.map(Number).map(stepAt) };
}
