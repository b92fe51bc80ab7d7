import { Refusal } from "@/lib/core/base/errors";
import { grantOf, type Permission, type Person } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import { personOfApiToken } from "./api-tokens";
import { personOfChat } from "./chat-links";
import { personOfSession } from "./sessions";

export function requirePermission({ role, via }: Person, permission: Permission): void {
  const { roles, scopes, what } = grantOf(permission);
  if (!roles.includes(role)) throw new Refusal("forbidden", `The role ${role} may not ${what}.`);
  if (via.kind === "session") return;
  if (!scopes) {
    throw new Refusal(
      "session_required",
      `An API token may not ${what}, because an agent could read it. Sign in to do that.`,
    );
  }
  if (!scopes.some((scope) => via.scopes.includes(scope))) {
    throw new Refusal("forbidden", `This API token lacks the scope "${scopes.join('" or "')}".`);
  }
}

/**
 * The person as they are now. Inside a commit, nobody can remove or demote them between this and
 * the change.
 */
export async function stillEntitled(
  reader: Reader,
  { via }: Person,
  permission: Permission,
): Promise<Person> {
  const person = await personOf(reader, via);
  if (!person) throw new Refusal("not_signed_in", "Your access has ended. Sign in again.");
  requirePermission(person, permission);
  return person;
}

function personOf(reader: Reader, via: Person["via"]): Promise<Person | null> {
  if (via.kind === "session") return personOfSession(reader, via.id);
  if (via.kind === "chat") return personOfChat(reader, via.id, via);
  return personOfApiToken(reader, { id: via.id });
}
