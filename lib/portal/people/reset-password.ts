import { type Actor, memberRef } from "@/lib/core/protocol/entries";
import type { Commit } from "@/lib/portal/log/commit";
import { forgetAttemptsOf } from "./check-password";
import { findMember } from "./members";
import { readSso } from "./read-sso";

export const COMMAND_LINE: Actor = { type: "system", id: "cli", name: "The server's command line" };

export async function resetPassword(
  commit: Commit,
  email: string,
  passwordHash: string,
): Promise<{ liftedSso: boolean }> {
  const member = await findMember(commit, email);
  commit.append("member.password_reset", COMMAND_LINE, { member: memberRef(member) });
  await commit.db.member.update({ where: { id: member.id }, data: { passwordHash } });
  await commit.db.session.deleteMany({ where: { memberId: member.id } });
  await forgetAttemptsOf(commit, member.email);
  // A broken provider is the usual lock-out, and no password works while it is required.
  const sso = await readSso(commit);
  if (sso?.required) commit.append("sso.configured", COMMAND_LINE, { ...sso, required: false });
  return { liftedSso: sso?.required ?? false };
}
