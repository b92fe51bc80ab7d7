import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Portal } from "@/lib/portal/log/log";
import { readKeyHistory } from "@/lib/portal/log/read-entries";
import { stillEntitled } from "@/lib/portal/people/entitlement";

/**
 * The new key is on disk before anything is signed with it. If the commit fails, the next rotation
 * takes it.
 */
export async function rotateKey({ log }: Portal, asker: Person, reason: string): Promise<void> {
  const { signer: current } = await log.head();
  const next = await log.keyring.next(current);
  if (!next) {
    throw new Refusal(
      "no_next_key",
      "This portal's key comes from HOLDPOINT_LOG_KEY. " +
        "Give every server a new key in HOLDPOINT_NEXT_LOG_KEY, restart them, and rotate again.",
    );
  }
  await log.commit(async (commit) => {
    const actor = userActor(await stillEntitled(commit, asker, "manage_log"));
    // Another admin has just done it.
    if (commit.signer.verifier.text !== current.verifier.text) return;
    const history = await readKeyHistory(commit);
    if (history.some(({ verifier_key }) => verifier_key === next.verifier.text)) {
      throw new Refusal(
        "no_next_key",
        "The next key has signed this log before, and a retired key is never used again. " +
          "Replace it with a new one.",
      );
    }
    commit.append("log.key_rotated", actor, {
      verifier_key: next.verifier.text,
      previous_key: current.verifier.text,
      reason,
    });
    commit.signer = next;
  });
}
