import { Refusal } from "@/lib/core/base/errors";
import { type Actor, userActor } from "@/lib/core/protocol/entries";
import type { AcknowledgeRestore } from "@/lib/core/protocol/log-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { maskText } from "@/lib/core/secrets/find-secrets";
import { endLiveHolds } from "@/lib/portal/holds/end-holds";
import type { Commit } from "@/lib/portal/log/commit";
import type { NotedHead } from "@/lib/portal/log/head-note";
import type { Log, Portal } from "@/lib/portal/log/log";
import { stillEntitled } from "@/lib/portal/people/entitlement";
import { COMMAND_LINE, resetPassword } from "@/lib/portal/people/reset-password";
import { endCredentials, endNamedAccess } from "./end-revived-access";

export function acknowledgeRestore(
  { log }: Portal,
  asker: Person,
  body: AcknowledgeRestore,
): Promise<void> {
  return log.commitOverBreak(async (commit, abandoned) => {
    const admin = await stillEntitled(commit, asker, "manage_log");
    if (!(await clearRestoredMark(commit)) && !abandoned && !body.undetected) {
      throw new Refusal(
        "nothing_to_acknowledge",
        "The log continues what this server has seen. " +
          "To declare a restore that it cannot see, send undetected: true.",
      );
    }
    await recordRestore(log, commit, abandoned, userActor(admin), body.reason);
    await endNamedAccess(commit, admin, body);
    await endCredentials(commit, userActor(admin), {
      session: admin.via.id,
      tokens: body.keep_tokens,
    });
  });
}

/** The way in when no admin can sign in to a restored portal, since a reset is an entry too. */
export function acknowledgeAndReset(
  log: Log,
  reason: string,
  email: string,
  passwordHash: string,
): Promise<{ liftedSso: boolean }> {
  return log.commitOverBreak(async (commit, abandoned) => {
    if (!(await clearRestoredMark(commit)) && !abandoned) {
      throw new Refusal("nothing_to_acknowledge", "There is no restore to acknowledge.");
    }
    await recordRestore(log, commit, abandoned, COMMAND_LINE, maskText(reason));
    await endCredentials(commit, COMMAND_LINE, {});
    return resetPassword(commit, email, passwordHash);
  });
}

/** Returns whether there was one. */
async function clearRestoredMark({ db, orgId }: Commit): Promise<boolean> {
  const { count } = await db.logHead.updateMany({
    where: { orgId, isRestored: true },
    data: { isRestored: false },
  });
  return count > 0;
}

/**
 * A restore can revive a hold that was denied, or an approval that was spent, so all that could
 * still release an action is ended.
 */
async function recordRestore(
  { keyring }: Log,
  commit: Commit,
  abandoned: NotedHead | null,
  actor: Actor,
  reason: string,
): Promise<void> {
  commit.append("log.restore_acknowledged", actor, {
    abandoned_checkpoint: abandoned?.checkpoint ?? null,
    reason,
  });
  // A backup from before a rotation is signed by a key that has since been retired, perhaps because
  // it leaked.
  const newer =
    abandoned &&
    keyring.isSignedAfter(abandoned.checkpoint, commit.signer) &&
    keyring.open(abandoned.checkpoint)?.signer;
  if (newer) {
    commit.append("log.key_rotated", actor, {
      verifier_key: newer.verifier.text,
      previous_key: commit.signer.verifier.text,
      reason: "The restore had brought a retired key back.",
    });
    commit.signer = newer;
  }
  await endLiveHolds(commit, actor, "restore");
}
