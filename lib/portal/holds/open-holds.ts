// The one way to open a hold, whether a gate pushed it, or the engine or the task gate held it.
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import type { Actor, EntryData } from "@/lib/core/protocol/entries";
import { keepEnvelopes, type SealedEnvelope } from "@/lib/portal/envelopes/keep-envelopes";
import type { Commit } from "@/lib/portal/log/commit";
import type { Hold } from "@/prisma/generated/client";
import { readRules } from "./approval-rules";
import { reserveHolds } from "./pending-limit";
import { openedHold } from "./project-hold";
import { expectHeartbeats } from "./waiters";

export interface NewHold {
  /** The approval rules that apply are found from its `matched_on`. */
  opening: Omit<EntryData<"hold.opened">, "gate" | "envelope" | "approval_rules">;
  envelope: SealedEnvelope | null;
  /** Whether its client has promised heartbeats. */
  hasWaiter: boolean;
  /** May end the hold with `appendToHold`, before its row is inserted. */
  onOpened?(hold: Hold): void;
}

/**
 * Logs each hold under the approval rules in force, and stores its row, envelope and waiter. It
 * refuses them all, before it writes, if the gate would have too many pending.
 */
export async function openHolds(
  commit: Commit,
  actor: Actor,
  gate: string,
  newHolds: NewHold[],
): Promise<Hold[]> {
  if (newHolds.length === 0) return [];
  const rules = await readRules(commit);
  await reserveHolds(commit, gate, newHolds.length);

  const holds: Hold[] = [];
  const awaited: string[] = [];
  const envelopes: { entryIndex: bigint; envelope: SealedEnvelope }[] = [];
  for (const { opening, envelope, hasWaiter, onOpened } of newHolds) {
    const data = {
      ...opening,
      gate,
      envelope: envelope?.seal ?? null,
      approval_rules: matchRules(rules, gate, opening.matched_on),
    };
    const hold = openedHold(commit.orgId, data, commit.append("hold.opened", actor, data));
    onOpened?.(hold);
    holds.push(hold);
    if (hasWaiter) awaited.push(hold.id);
    if (envelope) envelopes.push({ entryIndex: hold.openedIndex, envelope });
  }

  await commit.db.hold.createMany({ data: holds });
  await expectHeartbeats(commit, awaited);
  await keepEnvelopes(commit, envelopes);
  return holds;
}
