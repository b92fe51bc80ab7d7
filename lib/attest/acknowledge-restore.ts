import { Refusal } from "@/lib/base/errors";
import type { Portal } from "@/lib/evidence/log";
import { endLiveHolds } from "@/lib/holds/end-holds";
import { stillEntitled } from "@/lib/people/entitlement";
import { userActor } from "@/lib/protocol/entries";
import type { AcknowledgeRestore } from "@/lib/protocol/log-api";
import type { Person } from "@/lib/protocol/permissions";
import { endRevivedAccess } from "./end-revived-access";

/** A restore can revive a hold that was denied, or an approval that was spent, so all that could still release an action is ended. */
export function acknowledgeRestore(portal: Portal, asker: Person, body: AcknowledgeRestore): Promise<void> {
  const { reason, undetected } = body;
  return portal.log.commitOverBreak(async (commit, abandoned) => {
    const admin = await stillEntitled(commit, asker, "manage_log");
    const actor = userActor(admin);
    const marked = await commit.db.logHead.updateMany({ where: { orgId: commit.orgId, isRestored: true }, data: { isRestored: false } });
    if (!abandoned && !undetected && marked.count === 0) throw new Refusal("nothing_to_acknowledge", "The log continues what this server has seen. To declare a restore that it cannot see, send undetected: true.");
    commit.append("log.restore_acknowledged", actor, { abandoned_checkpoint: abandoned?.checkpoint ?? null, reason });
    // A backup from before a rotation is signed by a key that has since been retired, perhaps because it leaked.
    const { keyring } = portal.log;
    const newer = abandoned && keyring.isSignedAfter(abandoned.checkpoint, commit.signer) && keyring.open(abandoned.checkpoint)?.signer;
    if (newer) {
      commit.append("log.key_rotated", actor, { verifier_key: newer.verifier.text, previous_key: commit.signer.verifier.text, reason: "The restore had brought a retired key back." });
      commit.signer = newer;
    }
    await endLiveHolds(commit, actor, "restore");
    await endRevivedAccess(commit, admin, body);
  });
}
