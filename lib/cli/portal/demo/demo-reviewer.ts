import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@/lib/core/base/errors";
import { limits } from "@/lib/core/protocol/limits";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import type { Portal } from "@/lib/portal/log/log";
import { addMember } from "@/lib/portal/people/members";
import { personOfSession, startSession } from "@/lib/portal/people/sessions";

const LOOK_MS = 100;

/** Approves the session's next hold with a grant, or does nothing once `signal` aborts. */
export type GiveGrant = (session: string, reason: string, signal: AbortSignal) => Promise<void>;

/** Dana is made up, but her approval takes the same way as anybody's. */
export async function addDemoReviewer(portal: Portal): Promise<GiveGrant> {
  const dana = { email: "dana@demo.example.test", role: "reviewer" as const, passwordHash: null };
  const { id: memberId } = await portal.log.commit((commit) =>
    addMember(commit, dana, { via: "settings", invitation: null }),
  );
  const client = { address: "127.0.0.1", userAgent: "The demo" };
  const reviewer = await personOfSession(portal, await startSession(portal, memberId, client));

  return async (session, reason, signal) => {
    while (reviewer && !signal.aborted) {
      const hold = await portal.db.hold.findFirst({ where: { session, status: "pending" } });
      if (!hold) {
        await sleep(LOOK_MS);
        continue;
      }
      const [outcome] = await decideHolds(portal, reviewer, {
        decision: "approve",
        reason,
        holds: [{ id: hold.id, digest: hold.digest }],
        grant: { minutes: limits.grantMinutes },
      });
      if (outcome instanceof Refusal) throw outcome;
      return;
    }
  };
}
