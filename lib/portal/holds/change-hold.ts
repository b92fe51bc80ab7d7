import { type Actor, type EntryData, PORTAL } from "@/lib/core/protocol/entries";
import type { Commit } from "@/lib/portal/log/commit";
import type { Hold } from "@/prisma/generated/client";
import { outcomeTopics } from "./hold-wakeups";
import { holdChange, type LaterHoldType } from "./project-hold";

type Details<Type extends LaterHoldType> = Omit<EntryData<Type>, "hold" | "gate" | "hold_id">;

/** Logs a step in a hold's life, and applies it to `hold` and to its row. */
export async function changeHold<Type extends LaterHoldType>(
  commit: Commit,
  hold: Hold,
  type: Type,
  actor: Actor,
  details: Details<Type>,
): Promise<void> {
  const change = appendToHold(commit, hold, type, actor, details);
  if (Object.keys(change).length > 0) {
    await commit.db.hold.update({ where: { id: hold.id }, data: change, select: { id: true } });
  }
}

/** Logs a step of a hold whose row is still to be inserted, or is saved by `changeHolds`. */
export function appendToHold<Type extends LaterHoldType>(
  commit: Commit,
  hold: Hold,
  type: Type,
  actor: Actor,
  details: Details<Type>,
): Partial<Hold> {
  const data = {
    hold: hold.id,
    gate: hold.gateId,
    hold_id: hold.holdId,
    ...details,
  } as EntryData<Type>;
  const change = holdChange(type, data, commit.append(type, actor, data), hold);
  Object.assign(hold, change);
  if (change.status || change.voidAt) for (const topic of outcomeTopics(hold)) commit.wake(topic);
  return change;
}

/** Writes the rows in one statement. */
async function saveHolds({ db }: Commit, holds: Hold[]): Promise<void> {
  if (holds.length === 0) return;
  const json = JSON.stringify(holds, (_key, value: unknown) =>
    typeof value === "bigint" ? String(value) : value,
  );
  await db.$executeRaw`
    UPDATE hold SET
      status = saved.status, closed_index = "closedIndex", closed_at = "closedAt",
      decided_by = "decidedBy", closed_reason = "closedReason", spent_at = "spentAt",
      void_at = "voidAt", ack_outcome = "ackOutcome", ack_reason = "ackReason",
      voters = saved.voters, remind_at = "remindAt"
    FROM json_to_recordset(${json}::json) AS saved (
      id text, status hold_status, "closedIndex" bigint, "closedAt" bigint, "decidedBy" text,
      "closedReason" text, "spentAt" bigint, "voidAt" bigint, "ackOutcome" text,
      "ackReason" text, voters text[], "remindAt" bigint)
    WHERE hold.id = saved.id`;
}

/**
 * Lets `steps` append to holds that were read in this commit, then saves those that it logged
 * something about.
 */
export async function changeHolds(
  commit: Commit,
  holds: Iterable<Hold>,
  steps: () => void,
): Promise<void> {
  const before = commit.rows.length;
  steps();
  const touched = new Set(commit.rows.slice(before).map((row) => row.hold));
  await saveHolds(
    commit,
    [...holds].filter((hold) => touched.has(hold.id)),
  );
}

export function isDue(commit: Commit, hold: Hold): boolean {
  return hold.status === "pending" && hold.expiresAt <= commit.time;
}

/**
 * Whoever touches a hold calls this first, so that no outcome depends on when the sweep last ran.
 * Like `appendToHold`, it leaves the row to be saved.
 */
export function expireIfDue(commit: Commit, hold: Hold): void {
  if (isDue(commit, hold)) appendToHold(commit, hold, "hold.expired", PORTAL, {});
}

/** A gate's holds, by the gate's own ids. */
export async function findGateHolds(
  { db }: Commit,
  gateId: string,
  holdIds: string[],
): Promise<Map<string, Hold>> {
  const holds =
    holdIds.length === 0
      ? []
      : await db.hold.findMany({ where: { gateId, holdId: { in: holdIds } } });
  return new Map(holds.map((hold) => [hold.holdId, hold]));
}
