import { setImmediate } from "node:timers/promises";
import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { knownTime, type Micros, MINUTE } from "@/lib/core/base/time";
import { leafHash } from "@/lib/core/crypto/merkle-tree";
import type { Entry } from "@/lib/core/protocol/entries";
import type { FeedQuery, FeedRow } from "@/lib/core/protocol/gate-records";
import { now } from "@/lib/portal/db/clock";
import { requireGatesCurrent } from "@/lib/portal/gates/authenticate-gate";
import type { Portal } from "@/lib/portal/log/log";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { type Gate, Prisma } from "@/prisma/generated/client";
import { holdTopic } from "./hold-wakeups";
import { withdrawalReason } from "./project-hold";

/** Where the log has a hold's latest outcome: its ending, or the voiding of its approval. */
interface FeedEvent {
  holdId: string;
  envelopeHash: string;
  index: bigint | null;
  time: Micros;
}

/**
 * A hold has one row, which moves to the end of the feed when its approval is made void. A gate
 * that has not read the approval then never does, and a cursor that has passed it meets the news.
 */
const POSITION = Prisma.sql`coalesce(void_at, closed_at)`;

const FEED_ROWS = 1000;
/**
 * Longer than OpenHands waits, so that a wait that starts with no cursor cannot miss its answer.
 */
const RECENT = 20n * MINUTE;

/**
 * Hashes of approvals that have been proved, since a gate with no cursor fetches the same ones
 * again and again.
 */
const proved = new Set<string>();
const MAX_PROVED = 100_000;

const comingLooks = new Map<string, Promise<FeedRow[]>>();

export function readFeed(
  portal: Portal,
  gate: Gate,
  query: FeedQuery,
  signal: AbortSignal,
): Promise<FeedRow[]> {
  let hasLooked = false;
  const look = (): Promise<FeedRow[]> => {
    if (hasLooked) return lookAgain(portal, gate, query);
    hasLooked = true;
    return readRows(portal, gate, query);
  };
  const topics = query.hold_id?.map((id) => holdTopic(gate.id, id)) ?? (`feed:${gate.id}` as const);
  return portal.wakeups.until(
    topics,
    { seconds: query.wait, signal, gateId: gate.id },
    look,
    (rows) => rows.length > 0,
  );
}

/**
 * One outcome wakes all of a gate's pollers, most with the same cursor. They share a look, but only
 * one that has not begun.
 */
function lookAgain(portal: Portal, gate: Gate, query: FeedQuery): Promise<FeedRow[]> {
  const key = JSON.stringify([portal.settings.dataDir, gate.tokenHash, query.since, query.hold_id]);
  const look =
    comingLooks.get(key) ??
    setImmediate().then(async () => {
      comingLooks.delete(key);
      await requireGatesCurrent(portal, [gate]);
      return readRows(portal, gate, query);
    });
  comingLooks.set(key, look);
  return look;
}

/**
 * The table only says where to look. Each row comes from the entry itself, and an approval only if
 * the signed head covers it.
 */
async function readRows(portal: Portal, gate: Gate, query: FeedQuery): Promise<FeedRow[]> {
  const outcomes = await findOutcomes(portal, gate, query);
  const rows: FeedRow[] = [];
  // Twenty busy minutes can hold more rows than one statement takes parameters.
  for (let start = 0; start < outcomes.length; start += FEED_ROWS) {
    const part = outcomes.slice(start, start + FEED_ROWS);
    const entries = await readEntries(portal, {
      index: { in: part.map((outcome) => Number(outcome.index)) },
    });
    await proveApprovals(portal, entries);
    const byIndex = new Map(entries.map(({ index, entry }) => [index, entry]));
    rows.push(
      ...part.map((outcome) => rowOf(outcome, byIndex.get(Number(outcome.index)) ?? null, gate)),
    );
  }
  return rows;
}

/** Oldest first. A task's approval is left out, since a gate takes every row for leave to act. */
async function findOutcomes({ db }: Portal, gate: Gate, query: FeedQuery): Promise<FeedEvent[]> {
  const named = query.hold_id ? Prisma.sql`AND hold_id = ANY (${query.hold_id})` : Prisma.empty;
  const select = (rest: Prisma.Sql): Promise<FeedEvent[]> => db.$queryRaw`
    SELECT hold_id AS "holdId", envelope_hash AS "envelopeHash", ${POSITION} AS time,
      CASE WHEN void_at IS NULL THEN closed_index ELSE (
        SELECT min(index) FROM log_entry WHERE log_entry.hold = hold.id AND type = 'hold.voided'
      ) END AS index
    FROM hold
    WHERE gate_id = ${gate.id} AND task_id IS NULL ${named}
      AND status IN ('approved', 'denied', 'expired', 'withdrawn') ${rest}`;
  const after = (time: Micros, limit: number | null): Promise<FeedEvent[]> =>
    select(Prisma.sql`AND ${POSITION} > ${time} ORDER BY ${POSITION} LIMIT ${limit}`);

  if (query.since !== undefined) return after(knownTime(query.since), FEED_ROWS);
  const newest = (await select(Prisma.sql`ORDER BY ${POSITION} DESC LIMIT ${FEED_ROWS}`)).reverse();
  const recently = now() - RECENT;
  const hasMoreRecent = newest.length === FEED_ROWS && (newest[0]?.time ?? 0n) > recently;
  return hasMoreRecent ? after(recently, null) : newest;
}

async function proveApprovals(portal: Portal, entries: StoredEntry[]): Promise<void> {
  const unproved = entries
    .filter(({ entry }) => entry?.type === "hold.decided" && entry.data.decision === "approve")
    .map((stored) => ({ ...stored, hash: toHex(leafHash(stored.line)) }))
    .filter(({ hash }) => !proved.has(hash));
  if (unproved.length === 0) return;
  await proveLines(portal, await portal.log.head(), unproved);
  if (proved.size > MAX_PROVED) proved.clear();
  for (const { hash } of unproved) proved.add(hash);
}

/**
 * The entry must be the one that the query selected, or a gate that asked about one hold could be
 * handed the approval of another.
 */
function rowOf(outcome: FeedEvent, entry: Entry | null, gate: Gate): FeedRow {
  const { holdId, time, envelopeHash } = outcome;
  const index = Number(outcome.index);
  if (
    entry &&
    "hold_id" in entry.data &&
    entry.data.gate === gate.id &&
    entry.data.hold_id === holdId &&
    knownTime(entry.time) === time
  ) {
    const row = {
      hold_id: holdId,
      resolved_ts: entry.time,
      envelope_hash: envelopeHash,
      log_index: index,
    };
    if (entry.type === "hold.expired") {
      return {
        ...row,
        decision: "expired",
        decided_by: null,
        reason: "Nobody decided before the deadline.",
      };
    }
    if (entry.type === "hold.withdrawn") {
      return {
        ...row,
        decision: "expired",
        decided_by: null,
        reason: withdrawalReason(entry.data),
      };
    }
    if (entry.type === "hold.voided") {
      const reason = `Its approval was made void. ${withdrawalReason(entry.data)}`;
      return { ...row, decision: "expired", decided_by: null, reason };
    }
    if (entry.type === "hold.decided") {
      const { decision, person, reason, envelope_hash } = entry.data;
      return {
        ...row,
        decision,
        decided_by: { type: "human", id: person.email },
        reason,
        envelope_hash,
      };
    }
  }
  throw new Refusal(
    "log_unverified",
    `Entry ${index} is not the outcome that the portal's tables say it is.`,
  );
}
