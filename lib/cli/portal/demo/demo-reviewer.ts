import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@/lib/core/base/errors";
import { limits } from "@/lib/core/protocol/limits";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import type { Portal } from "@/lib/portal/log/log";
import { findMember } from "@/lib/portal/people/members";
import { emailOf, signIn } from "./demo-team";

const LOOK_MS = 100;

/** Approves the session's next hold with a grant, or does nothing once `signal` aborts. */
export type GiveGrant = (session: string, reason: string, signal: AbortSignal) => Promise<void>;

/** Dana is made up, but her approval takes the same way as anybody's. */
export async function signInDemoReviewer(portal: Portal): Promise<GiveGrant> {
  const reviewer = await signIn(portal, (await findMember(portal, emailOf("dana"))).id);

  return async (session, reason, signal) => {
    while (!signal.aborted) {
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
