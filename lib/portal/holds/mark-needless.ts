// A reviewer's opinion that a hold need not have asked anyone. It decides nothing.
import { Refusal } from "@/lib/core/base/errors";
import { type Entry, userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Commit } from "@/lib/portal/log/commit";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import { changeHold } from "./change-hold";
import { findHold } from "./verify-hold";

/** Every entry of a hold is proved before each vote on it, so their number is bounded. */
const MOST_MARKS = 200;

export async function markNeedless(
  commit: Commit,
  by: Person,
  id: string,
  needless: boolean,
): Promise<void> {
  const hold = await findHold(commit, id);
  if (hold.taskId !== null) {
    throw new Refusal("invalid_request", "Only an action's hold can be marked, and not a task's.");
  }
  const earlier = await readEntries(commit, { hold: id, type: "hold.marked" });
  if (needlessMarks(earlier).some(({ actor }) => actor.id === by.id) === needless) return;
  if (needless && earlier.length >= MOST_MARKS) {
    throw new Refusal("invalid_request", `A hold's marks can change at most ${MOST_MARKS} times.`);
  }
  await changeHold(commit, hold, "hold.marked", userActor(by), { needless });
}

/** The marks that stand. Each person can take back only their own. */
export function needlessMarks(oldestFirst: StoredEntry[]): Entry<"hold.marked">[] {
  const latest = new Map<string, Entry<"hold.marked">>();
  for (const { entry } of oldestFirst) {
    if (entry?.type === "hold.marked") latest.set(`${entry.data.hold} ${entry.actor.id}`, entry);
  }
  return [...latest.values()].filter(({ data }) => data.needless);
}
