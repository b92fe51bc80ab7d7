// A gate's holds, as the engine's clients read them.
import { Refusal } from "@/lib/core/base/errors";
import { END_OF_TIME, formatOptionalTime, formatTime, type Micros } from "@/lib/core/base/time";
import type { WireHold, WireHoldsQuery, WireStatus } from "@/lib/core/protocol/engine-wire";
import { gateActor } from "@/lib/core/protocol/entries";
import { compactJson } from "@/lib/core/protocol/exact-json";
import { databaseNow, now } from "@/lib/portal/db/clock";
import { pageOf, readCursor } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import type { Topic, Wait } from "@/lib/portal/db/wakeups";
import { maskQuotedSecrets } from "@/lib/portal/envelopes/mask-quoted-secrets";
import { type Caller, requireCallersCurrent } from "@/lib/portal/gates/authenticate-caller";
import { changeHolds } from "@/lib/portal/holds/change-hold";
import { endHold } from "@/lib/portal/holds/end-holds";
import { holdTopic } from "@/lib/portal/holds/hold-wakeups";
import { verifyHold } from "@/lib/portal/holds/verify-hold";
import { noteHeartbeat } from "@/lib/portal/holds/waiters";
import type { Portal } from "@/lib/portal/log/log";
import type { Hold, Prisma } from "@/prisma/generated/client";

/** An envelope can be 1 MiB, so a page ends early once it is this large. */
const PAGE_CHARACTERS = 4 * 1024 * 1024;

export function ownHolds({ gate, agent }: Caller): Prisma.HoldWhereInput {
  return { gateId: gate.id, credentialId: agent?.id };
}

/** Whatever can no longer release the action, and was neither denied nor used, reads as expired. */
export function wireStatusOf(
  { status, spentAt, voidAt, expiresAt }: Hold,
  time: Micros,
): WireStatus {
  if (spentAt !== null) return "consumed";
  if (status === "denied") return "rejected";
  return (status === "pending" || status === "approved") && voidAt === null && expiresAt > time
    ? status
    : "expired";
}

/**
 * With a wait, it answers once the hold is no longer pending. A client acts on `approved`, so a
 * task's hold is not to be read here.
 */
export async function readWireHold(
  portal: Portal,
  caller: Caller,
  holdId: string,
  wait: Wait,
): Promise<WireHold> {
  const { id } = await untilNews(
    portal,
    caller,
    holdTopic(caller.gate.id, holdId),
    wait,
    () => findOwn(portal, caller, holdId, { taskId: null }),
    (hold) => wireStatusOf(hold, now()) !== "pending",
  );
  return wireHoldOf(portal, id);
}

/** Oldest first, and only those about actions. With a wait, it answers once there is one. */
export async function listWireHolds(
  portal: Portal,
  caller: Caller,
  { status, limit, cursor }: WireHoldsQuery,
  wait: Wait,
): Promise<{ items: WireHold[]; count: number; next_cursor: string | null }> {
  const [after] = readCursor(cursor, 1);
  const findAt = (time: Micros): Promise<Hold[]> =>
    portal.db.hold.findMany({
      where: {
        ...ownHolds(caller),
        taskId: null,
        ...(status && inStatus(status, time)),
        openedIndex: { gt: after },
      },
      orderBy: { openedIndex: "asc" },
      take: limit + 1,
    });
  const look = async (): Promise<Hold[]> => {
    const found = await findAt(now());
    if (status !== "approved" || found.length === 0) return found;
    const time = await databaseNow(portal);
    return found.some(({ expiresAt }) => expiresAt <= time) ? findAt(time) : found;
  };
  const holds = await untilNews(
    portal,
    caller,
    `feed:${caller.gate.id}`,
    wait,
    look,
    (found) => found.length > 0,
  );
  const items: WireHold[] = [];
  let size = 0;
  for (const { id } of holds.slice(0, limit)) {
    const item = await wireHoldOf(portal, id);
    items.push(item);
    size += compactJson(item.envelope ?? null).length;
    if (size > PAGE_CHARACTERS) break;
  }
  return {
    items,
    count: items.length,
    next_cursor: pageOf(holds, items.length, (hold) => [hold.openedIndex]).next_cursor,
  };
}

export async function withdrawWireHold(
  portal: Portal,
  caller: Caller,
  holdId: string,
  reason: string | null,
): Promise<WireHold> {
  const { id } = await portal.log.commit(async (commit) => {
    await requireCallersCurrent(commit, [caller]);
    const hold = await findOwn(commit, caller, holdId);
    const masked = reason && (await maskQuotedSecrets(commit, [hold.openedIndex], reason));
    const ending = { cause: "gate", reason: masked } as const;
    await changeHolds(commit, [hold], () => endHold(commit, hold, gateActor(caller.gate), ending));
    return hold;
  });
  return wireHoldOf(portal, id);
}

export async function takeHeartbeat(portal: Portal, caller: Caller, holdId: string): Promise<void> {
  await noteHeartbeat(portal, (await findOwn(portal, caller, holdId)).id);
}

async function untilNews<Result>(
  portal: Portal,
  caller: Caller,
  topic: Topic,
  wait: Wait,
  look: () => Promise<Result>,
  isNews: (result: Result) => boolean,
): Promise<Result> {
  let hasLooked = false;
  const lookAgain = async (): Promise<Result> => {
    if (hasLooked) await requireCallersCurrent(portal, [caller]);
    hasLooked = true;
    return look();
  };
  return portal.wakeups.until(topic, { ...wait, gateId: caller.gate.id }, lookAgain, isNews);
}

async function findOwn(
  { db }: Reader,
  caller: Caller,
  holdId: string,
  only: Prisma.HoldWhereInput = {},
): Promise<Hold> {
  const hold = await db.hold.findFirst({ where: { ...ownHolds(caller), ...only, holdId } });
  if (!hold) throw new Refusal("not_found", "There is no such hold.");
  return hold;
}

/** A client may act on `approved` alone, so each hold is held against the signed log first. */
async function wireHoldOf(portal: Portal, id: string): Promise<WireHold> {
  const { log } = portal;
  const { hold, envelope, altered } = await log.snapshot((reader) => verifyHold(reader, log, id));
  if (altered) throw new Refusal("log_unverified", altered);
  const status = wireStatusOf(hold, now());
  return {
    id: hold.holdId,
    // This server's clock may be behind, so a yes must hold by the database's too.
    status: status === "approved" ? wireStatusOf(hold, await databaseNow(portal)) : status,
    rule_id: hold.rule,
    decision_id: hold.decisionId,
    created_ts: formatTime(hold.openedAt),
    expires_ts: hold.expiresAt === END_OF_TIME ? null : formatTime(hold.expiresAt),
    envelope: envelope.state === "kept" ? envelope.value : null,
    envelope_hash: hold.envelopeHash,
    decided_by: hold.decidedBy && `human:${hold.decidedBy}`,
    decided_ts: hold.decidedBy && formatOptionalTime(hold.closedAt),
    reason: hold.closedReason,
    consumed_ts: formatOptionalTime(hold.spentAt),
  };
}

function inStatus(status: WireStatus, time: Micros): Prisma.HoldWhereInput {
  const live = { spentAt: null, voidAt: null, expiresAt: { gt: time } };
  const named = {
    pending: { status: "pending", ...live },
    approved: { status: "approved", ...live },
    rejected: { status: "denied" },
    consumed: { spentAt: { not: null } },
  } as const;
  return status === "expired" ? { NOT: Object.values(named) } : named[status];
}
