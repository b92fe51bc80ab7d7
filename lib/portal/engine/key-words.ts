import { formatTime } from "@/lib/core/base/time";
import type { WireStatus } from "@/lib/core/protocol/engine-wire";
import { withdrawalReason } from "@/lib/portal/holds/project-hold";
import type { VerifiedHold } from "@/lib/portal/holds/verify-hold";

export const MAY_HAVE_RUN =
  "The portal was recently restored from a backup, so this same call may already have been " +
  "approved and run.";
const ASK_AGAIN = "To ask again, use a new key.";

/** Why a key's hold does not release its call, for an agent or its developer to read. */
export function whyKeyIsRefused({ hold, history }: VerifiedHold, status: WireStatus): string {
  const { decidedBy, closedReason, spentAt } = hold;
  if (spentAt !== null) {
    return (
      `This call's approval was already used, at ${formatTime(spentAt)}. ` +
      "To run the call a second time, ask with a new key."
    );
  }
  if (status === "rejected") {
    return `${decidedBy} denied this call${closedReason ? `: ${closedReason}` : "."}`;
  }
  if (status === "approved") {
    return (
      `${decidedBy} approved this call, but its risk, its place or a file behind it has ` +
      `changed since. ${ASK_AGAIN}`
    );
  }
  const [ending] = history.flatMap(({ entry }) =>
    entry?.type === "hold.withdrawn" || entry?.type === "hold.voided" ? [entry.data] : [],
  );
  if (ending?.cause === "restore") {
    return (
      "The portal was restored from a backup, so it cannot tell whether this call has run. " +
      "Find that out before you ask again with a new key."
    );
  }
  if (ending) {
    const what = decidedBy ? "approval was cancelled" : "hold was withdrawn";
    const why = withdrawalReason(ending).replace(/(?<![.!?])$/, ".");
    return `This call's ${what}. ${why} ${ASK_AGAIN}`;
  }
  if (hold.status === "resolved_at_gate") {
    return `This call's hold was answered at its gate, and not in the portal. ${ASK_AGAIN}`;
  }
  return decidedBy
    ? `${decidedBy} approved this call, but it was not used before its deadline. ${ASK_AGAIN}`
    : `Nobody approved this call before its deadline. ${ASK_AGAIN}`;
}
