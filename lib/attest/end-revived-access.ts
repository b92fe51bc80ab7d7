import type { Commit } from "@/lib/evidence/commit";
import { revokeGate } from "@/lib/gates/change-gate";
import { endAccessBeyondRole, revokeAgents, withdrawRegistrationTokens } from "@/lib/gates/end-access";
import { revokeApiTokens } from "@/lib/people/api-tokens";
import { removeMember } from "@/lib/people/change-member";
import { withdrawInvitations } from "@/lib/people/invitations";
import { userActor } from "@/lib/protocol/entries";
import type { AcknowledgeRestore } from "@/lib/protocol/log-api";
import type { Person } from "@/lib/protocol/permissions";

/**
 * What was revoked or used after the backup cannot be known. So whatever can be handed out again is ended, and members and
 * gates are the admin's to name. It is the commit that opens the log, so none of them gets a moment in which to act.
 */
export async function endRevivedAccess(commit: Commit, by: Person, { keep_tokens, remove_members, revoke_gates }: AcknowledgeRestore): Promise<void> {
  const actor = userActor(by);
  for (const id of new Set(remove_members)) await endAccessBeyondRole(commit, by, (await removeMember(commit, actor, id)).id, null);
  for (const id of new Set(revoke_gates)) await revokeGate(commit, by, id);
  await withdrawInvitations(commit, actor, {}, "restore");
  await withdrawRegistrationTokens(commit, by, {}, "restore");
  await commit.db.session.deleteMany({ where: { orgId: commit.orgId, id: { not: by.via.id } } });
  if (keep_tokens) return;
  await revokeApiTokens(commit, actor, {}, "restore");
  await revokeAgents(commit, actor, {}, "restore");
}
