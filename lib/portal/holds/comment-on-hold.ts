import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import { maskQuotedSecrets } from "@/lib/portal/envelopes/mask-quoted-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import { changeHold } from "./change-hold";
import { findHold } from "./verify-hold";

/** Every entry of a hold is proved before each vote on it, so their number is bounded. */
const MOST_COMMENTS = 200;

export async function commentOnHold(
  commit: Commit,
  by: Person,
  id: string,
  comment: string,
): Promise<void> {
  const hold = await findHold(commit, id);
  if (
    (await commit.db.logEntry.count({ where: { hold: id, type: "hold.commented" } })) >=
    MOST_COMMENTS
  ) {
    throw new Refusal("invalid_request", `A hold takes at most ${MOST_COMMENTS} comments.`);
  }
  const masked = await maskQuotedSecrets(commit, [hold.openedIndex], comment);
  await changeHold(commit, hold, "hold.commented", userActor(by), { comment: masked });
}
