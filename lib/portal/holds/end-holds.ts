import { type Actor, type EntryData, gateActor } from "@/lib/core/protocol/entries";
import type { WithdrawalRecord } from "@/lib/core/protocol/gate-records";
import { maskQuotedSecrets } from "@/lib/portal/envelopes/mask-quoted-secrets";
import { requireGatesCurrent } from "@/lib/portal/gates/authenticate-gate";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Gate, Hold } from "@/prisma/generated/client";
import { appendToHold, changeHolds, expireIfDue, findGateHolds } from "./change-hold";
import { isUnspentApproval } from "./project-hold";

type Ending = Pick<EntryData<"hold.withdrawn">, "cause" | "reason">;

/** Returns how many holds it ended. */
export function withdrawHolds(
  portal: Portal,
  gate: Gate,
  records: WithdrawalRecord[],
): Promise<number> {
  return portal.log.commit(
    async (commit) => {
      await requireGatesCurrent(commit, [gate]);
      const holds = await findGateHolds(
        commit,
        gate.id,
        records.map((record) => record.hold_id),
      );
      const endings: [Hold, Ending][] = [];
      for (const { hold_id, reason = null } of records) {
        const hold = holds.get(hold_id);
        if (!hold) continue;
        const masked = reason && (await maskQuotedSecrets(commit, [hold.openedIndex], reason));
        endings.push([hold, { cause: "gate", reason: masked }]);
      }
      let ended = 0;
      await changeHolds(commit, holds.values(), () => {
        for (const [hold, ending] of endings) {
          if (endHold(commit, hold, gateActor(gate), ending)) ended += 1;
        }
      });
      return ended;
    },
    records.length,
    gate.id,
  );
}

/** Ends every hold that could still release an action: those of one gate, or all. */
export async function endLiveHolds(
  commit: Commit,
  actor: Actor,
  cause: Ending["cause"],
  gateId?: string,
): Promise<void> {
  const holds = await commit.db.hold.findMany({
    where: {
      orgId: commit.orgId,
      gateId,
      OR: [
        { status: "pending" },
        { status: "approved", spentAt: null, voidAt: null, expiresAt: { gt: commit.time } },
      ],
    },
    orderBy: { openedIndex: "asc" },
  });
  await changeHolds(commit, holds, () =>
    holds.forEach((hold) => endHold(commit, hold, actor, { cause, reason: null })),
  );
}

/**
 * Withdraws a pending hold or voids an unspent approval, within `changeHolds`. Returns whether there
 * was anything left to end.
 */
export function endHold(commit: Commit, hold: Hold, actor: Actor, ending: Ending): boolean {
  expireIfDue(commit, hold);
  if (hold.status === "pending") appendToHold(commit, hold, "hold.withdrawn", actor, ending);
  else if (isUnspentApproval(hold)) appendToHold(commit, hold, "hold.voided", actor, ending);
  else return false;
  return true;
}
