// What was revoked or used after a backup cannot be known. Both of these belong in the commit that
// opens the log, so that nothing revived gets a moment in which to act.
import { type Actor, userActor } from "@/lib/core/protocol/entries";
import type { AcknowledgeRestore } from "@/lib/core/protocol/log-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { revokeGate } from "@/lib/portal/gates/change-gate";
import {
  endAccessBeyondRole,
  revokeAgents,
  withdrawRegistrationTokens,
} from "@/lib/portal/gates/end-access";
import type { Commit } from "@/lib/portal/log/commit";
import { revokeApiTokens } from "@/lib/portal/people/api-tokens";
import { removeMember } from "@/lib/portal/people/change-member";
import { unlinkChat } from "@/lib/portal/people/chat-links";
import { withdrawInvitations } from "@/lib/portal/people/invitations";

/** Members and gates are the admin's to name. */
export async function endNamedAccess(
  commit: Commit,
  by: Person,
  { remove_members, revoke_gates }: AcknowledgeRestore,
): Promise<void> {
  for (const id of new Set(remove_members)) {
    await endAccessBeyondRole(commit, by, (await removeMember(commit, userActor(by), id)).id, null);
  }
  for (const id of new Set(revoke_gates)) await revokeGate(commit, by, id);
}

/** Ends whatever can be handed out again. */
export async function endCredentials(
  commit: Commit,
  actor: Actor,
  kept: { session?: string; tokens?: boolean },
): Promise<void> {
  await withdrawInvitations(commit, actor, {}, "restore");
  await withdrawRegistrationTokens(commit, actor, {}, "restore");
  await commit.db.connectCode.deleteMany({ where: { orgId: commit.orgId } });
  await commit.db.session.deleteMany({ where: { orgId: commit.orgId, id: { not: kept.session } } });
  if (kept.tokens) return;
  await revokeApiTokens(commit, actor, {}, "restore");
  await unlinkChat(commit, actor, {}, "restore");
  await revokeAgents(commit, actor, {}, "restore");
}
