import { Refusal } from "@/lib/base/errors";
import type { Commit } from "@/lib/evidence/commit";
import { readEntries } from "@/lib/evidence/read-entries";
import { type Entry, type EntryData, userActor } from "@/lib/protocol/entries";
import type { Person } from "@/lib/protocol/permissions";
import type { ErasureBody } from "@/lib/protocol/retention-api";
import { eraseEnvelopes } from "./erase-envelopes";

/** A command can stand beside its hold and beside each of the gate's records of it, so all of those go together. */
export async function eraseAction(commit: Commit, by: Person, { entry: index, reason }: ErasureBody): Promise<{ entry: number; erased: number[] }> {
  const { db, orgId } = commit;
  const entry = (await readEntries(commit, { index }))[0]?.entry;
  if (!entry || !isSealing(entry)) throw new Refusal("not_found", `Entry ${index} is not the opening of a hold, a decision or a task.`);
  const { data } = entry;
  const candidates = !("decision_id" in data) ? await entriesOfTask(commit, data.task) : "task" in data && data.task ? await entriesOfTask(commit, data.task.id) : await entriesOfAction(commit, data);
  const kept = await db.envelope.findMany({ where: { orgId, entryIndex: { in: candidates } }, select: { entryIndex: true }, orderBy: { entryIndex: "asc" } });
  if (kept.length === 0) throw new Refusal("not_found", "No command is kept for this action: the gate sent none, or it has been erased.");
  const erased = kept.map(({ entryIndex }) => entryIndex);
  return { entry: await eraseEnvelopes(commit, userActor(by), erased, { cause: "requested", reason }), erased: erased.map(Number) };
}

function isSealing(entry: Entry): entry is Entry<"hold.opened" | "decision.made" | "decision.received" | "task.screened" | "task.planned"> {
  return "envelope" in entry.data;
}

/** A plan repeats its task. */
async function entriesOfTask({ db, orgId }: Commit, id: string): Promise<bigint[]> {
  const task = await db.task.findFirst({ where: { orgId, id } });
  return task ? [task.textIndex, task.plannedIndex ?? task.textIndex] : [];
}

async function entriesOfAction({ db, orgId }: Commit, data: EntryData<"hold.opened" | "decision.made" | "decision.received">): Promise<bigint[]> {
  const { gate: gateId, decision_id } = data;
  const named = "hold_id" in data ? data.hold_id : data.reported.hold?.hold_id;
  const holds = await db.hold.findMany({ where: { gateId, OR: [{ decisionId: decision_id }, ...(named ? [{ holdId: named }] : [])] } });
  const ids = [decision_id, ...holds.map((hold) => hold.decisionId)];
  const holdIds = [...(named ? [named] : []), ...holds.map((hold) => hold.holdId)];
  const decisions = await db.decision.findMany({ where: { gateId, OR: [{ decisionId: { in: ids } }, { parentDecisionId: { in: ids } }, { holdId: { in: holdIds } }] } });
  const repeats = await db.$queryRaw<{ index: bigint }[]>`
    SELECT index FROM log_entry WHERE org_id = ${orgId} AND type IN ('decision.amended', 'decision.conflicted')
      AND CASE WHEN strpos(line, ${gateId}) > 0 THEN line::json #>> '{data,gate}' = ${gateId} AND line::json #>> '{data,decision_id}' = ANY (${decisions.map((one) => one.decisionId)}::text[]) END`;
  return [...holds.map((hold) => hold.openedIndex), ...decisions.map((one) => one.entryIndex), ...repeats.map((one) => one.index)];
}
