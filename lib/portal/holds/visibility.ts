import { Refusal } from "@/lib/core/base/errors";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import type { View } from "@/lib/core/secrets/find-secrets";
import type { Reader } from "@/lib/portal/db/platform";

/** Only someone who can decide the hold now, by these very means, is shown a value in doubt. */
export function viewFor({ via }: Person, hold: Pick<HoldDetail, "status" | "approval">): View {
  const hasScope = (scope: string): boolean => via.kind === "session" || via.scopes.includes(scope);
  const mayDeny = hasScope("deny") && hold.approval.cannot_deny === null;
  const mayApprove = hasScope("approve") && hold.approval.cannot_approve === null;
  return hold.status === "pending" && (mayDeny || mayApprove) ? "decider" : "strict";
}

/** Someone else's hold and a missing one get the same answer. */
export async function requireVisibleHold(
  { db, orgId }: Reader,
  person: Person,
  id: string,
): Promise<void> {
  if (
    !onlyOwn(person) ||
    (await db.hold.findFirst({
      where: { orgId, id, requesterId: person.id },
      select: { id: true },
    }))
  ) {
    return;
  }
  throw new Refusal("not_found", "There is no such hold.");
}

export async function requireVisibleEntry(
  reader: Reader,
  person: Person,
  index: number,
): Promise<void> {
  if (!onlyOwn(person)) return;
  const entry = await reader.db.logEntry.findFirst({
    where: { orgId: reader.orgId, index },
    select: { hold: true },
  });
  await requireVisibleHold(reader, person, entry?.hold ?? "");
}
