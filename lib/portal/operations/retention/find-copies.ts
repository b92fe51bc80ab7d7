import { Refusal } from "@/lib/core/base/errors";
import type { Entry, EntryData } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { summaryKeyOf } from "@/lib/portal/envelopes/copy-key";
import { EnvelopeCipher } from "@/lib/portal/envelopes/envelope-cipher";
import { readEntries } from "@/lib/portal/log/read-entries";
import { findResultIndexes } from "@/lib/portal/results/read-results";

type ActionType = "hold.opened" | "decision.made" | "decision.received";
type SealingType = ActionType | "action.ungoverned" | "task.screened" | "task.planned";

/** Entries beside which a copy of one command is kept, each list in the log's order. */
export interface Copies {
  /** The records of the action that was named: its hold, its decisions, a task's plan. */
  own: bigint[];
  /** Other actions with the same command, such as retries, and their records. */
  others: bigint[];
}

export async function findCopies(reader: Reader, index: number): Promise<Copies> {
  const entry = (await readEntries(reader, { index }))[0]?.entry;
  if (!entry || !isSealing(entry)) {
    throw new Refusal(
      "not_found",
      `Entry ${index} is not the opening of a hold, a decision or a task.`,
    );
  }
  const own = await withEnvelope(reader, await entriesOf(reader, entry));
  if (own.length === 0) {
    throw new Refusal(
      "not_found",
      "No command is kept for this action: the gate sent none, or it has been erased.",
    );
  }
  const keys = await wantedKeys(reader, index, own);
  const same = await withEnvelope(reader, await entriesWithKeys(reader, keys));
  return { own, others: same.filter((one) => !own.includes(one)) };
}

function isSealing(entry: Entry): entry is Entry<SealingType> {
  return "envelope" in entry.data;
}

/** Those of `records`, and of their results, beside which an envelope is kept. */
async function withEnvelope(reader: Reader, records: bigint[]): Promise<bigint[]> {
  const { db, orgId } = reader;
  const indexes = [...records, ...(await findResultIndexes(reader, records))];
  const rows = await db.$queryRaw<{ index: bigint }[]>`
    SELECT entry_index AS index FROM envelope
    WHERE org_id = ${orgId} AND entry_index = ANY (${indexes}::bigint[]) ORDER BY entry_index`;
  return rows.map(({ index }) => index);
}

async function entriesOf(reader: Reader, { index, data }: Entry<SealingType>): Promise<bigint[]> {
  if ("record_id" in data) return [BigInt(index)];
  if (!("decision_id" in data)) return entriesOfTask(reader, data.task);
  if ("task" in data && data.task) return entriesOfTask(reader, data.task.id);
  return entriesOfAction(reader, data);
}

/** A plan repeats its task. */
async function entriesOfTask({ db, orgId }: Reader, id: string): Promise<bigint[]> {
  const task = await db.task.findFirst({ where: { orgId, id } });
  return task ? [task.textIndex, task.plannedIndex ?? task.textIndex] : [];
}

async function entriesOfAction(
  { db, orgId }: Reader,
  data: EntryData<ActionType>,
): Promise<bigint[]> {
  const { gate: gateId, decision_id } = data;
  const named = "hold_id" in data ? data.hold_id : data.reported.hold?.hold_id;
  const holds = await db.hold.findMany({
    where: { gateId, OR: [{ decisionId: decision_id }, ...(named ? [{ holdId: named }] : [])] },
  });
  const ids = [decision_id, ...holds.map((hold) => hold.decisionId)];
  const holdIds = [...(named ? [named] : []), ...holds.map((hold) => hold.holdId)];
  const decisions = await db.decision.findMany({
    where: {
      gateId,
      OR: [
        { decisionId: { in: ids } },
        { parentDecisionId: { in: ids } },
        { holdId: { in: holdIds } },
      ],
    },
  });
  const decisionIds = decisions.map((one) => one.decisionId);
  const repeats = await db.$queryRaw<{ index: bigint }[]>`
    SELECT index FROM log_entry
    WHERE org_id = ${orgId} AND type IN ('decision.amended', 'decision.conflicted')
      AND CASE WHEN strpos(line, ${gateId}) > 0
        THEN line::json #>> '{data,gate}' = ${gateId}
          AND line::json #>> '{data,decision_id}' = ANY (${decisionIds}::text[]) END`;
  return [
    ...holds.map((hold) => hold.openedIndex),
    ...decisions.map((one) => one.entryIndex),
    ...repeats.map((one) => one.index),
  ];
}

/**
 * The command is the one beside the named entry, its hold or its task. That of another of its
 * records is not looked for, since an agent can present a hold's id with any command at all.
 */
async function wantedKeys(reader: Reader, named: number, own: bigint[]): Promise<string[]> {
  const { db, orgId } = reader;
  const rows = await db.$queryRaw<{ key: string | null; summary: string; target: string | null }[]>`
    SELECT copy_key AS key, summary, target FROM envelope
    WHERE org_id = ${orgId} AND entry_index = ANY (${own}::bigint[]) AND (
      entry_index = ${named}
      OR EXISTS (SELECT FROM hold WHERE org_id = ${orgId} AND opened_index = envelope.entry_index)
      OR EXISTS (SELECT FROM task WHERE org_id = ${orgId} AND text_index = envelope.entry_index))`;
  const cipher = new EnvelopeCipher(reader);
  const keys: (string | null)[][] = [];
  for (const row of rows) {
    const bySummary = cipher.lookupKey(summaryKeyOf(row));
    keys.push([row.key, bySummary]);
    if (row.key !== bySummary) continue;
    // This call is known only by its summary, so that is how its whole copies are found too.
    const alike = await db.envelope.findMany({
      where: { orgId, summary: row.summary, target: row.target },
      select: { copyKey: true },
    });
    keys.push(alike.map(({ copyKey }) => copyKey));
  }
  return [...new Set(keys.flat())].filter((key) => key !== null);
}

async function entriesWithKeys({ db, orgId }: Reader, keys: string[]): Promise<bigint[]> {
  const rows = await db.$queryRaw<{ index: bigint }[]>`
    WITH same AS MATERIALIZED (
      SELECT org_id, entry_index AS index FROM envelope
      WHERE org_id = ${orgId} AND copy_key = ANY (${keys}::text[])
    ), held AS MATERIALIZED (
      SELECT gate_id, hold_id, decision_id FROM same
      JOIN hold ON hold.org_id = same.org_id AND opened_index = index
    )
    SELECT index FROM same
    UNION SELECT entry_index FROM held JOIN decision USING (gate_id, hold_id)
    UNION SELECT entry_index FROM held JOIN decision USING (gate_id, decision_id)
    UNION SELECT entry_index FROM held
      JOIN decision ON decision.gate_id = held.gate_id AND parent_decision_id = held.decision_id
    UNION SELECT planned_index FROM same
      JOIN task ON task.org_id = same.org_id AND text_index = index AND planned_index IS NOT NULL`;
  return rows.map(({ index }) => index);
}
