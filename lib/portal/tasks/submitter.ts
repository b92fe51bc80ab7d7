import { onlyOwn, type Permission, type Person } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import { type Caller, requireCallersCurrent } from "@/lib/portal/gates/authenticate-caller";
import { stillEntitled } from "@/lib/portal/people/entitlement";

/** Whoever uses the task gate: a person, a gate, or an agent through its gate. */
export type Submitter = Person | Caller;

export async function requireSubmitterCurrent(
  reader: Reader,
  submitter: Submitter,
  permission: Permission,
): Promise<void> {
  await ("gate" in submitter
    ? requireCallersCurrent(reader, [submitter])
    : stillEntitled(reader, submitter, permission));
}

/** The filter for the tasks, or the decisions, that they may see. */
export function visibleTo(submitter: Submitter): { gateId?: string; requesterId?: string } {
  if ("gate" in submitter) {
    return { gateId: submitter.gate.id, requesterId: submitter.agent?.member.id };
  }
  const mayRead = submitter.via.kind === "session" || submitter.via.scopes.includes("read");
  return { requesterId: mayRead ? onlyOwn(submitter) : submitter.id };
}
