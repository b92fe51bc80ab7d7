import type { ReactNode } from "react";
import { STATUS_WORDS } from "@/components/holds/status-badge";
import { ReceiptButton } from "@/components/ui/download-button";
import { Prose } from "@/components/ui/marked-text";
import { Time, useHasPassed } from "@/components/ui/time";
import { listed } from "@/lib/core/base/numbers";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

/** Stands where the decision bar was: who, when and why. */
export function HoldOutcome({ hold, me }: { hold: HoldDetail; me: string }): ReactNode {
  const isOver = useHasPassed(hold.expires_at);
  const isUsable = hold.policy !== null && !hold.spent_at && !hold.void_at && !isOver;
  return (
    <div role="status" className="flex items-start justify-between gap-3">
      <div className="min-w-0">
        <OutcomeLine hold={hold} me={me} />
        {/* The history above always has the whole reason. */}
        <p className="line-clamp-3">
          <Prose>{explanationOf(hold)}</Prose>
        </p>
        {hold.status === "approved" && (
          <p className="mt-0.5 line-clamp-5 text-xs text-muted">
            <Prose>{fateOfApproval(hold, isOver)}</Prose>
            {hold.spent_at && !hold.result && " No result was reported."}
            {isUsable && hold.expires_at && (
              <>
                {" "}
                It can until <Time at={hold.expires_at} />.
              </>
            )}
          </p>
        )}
      </div>
      {hold.closed_index !== null && <ReceiptButton look="plain" index={hold.closed_index} />}
    </div>
  );
}

/** How a hold ended, by whom and when. */
export function OutcomeLine({ hold, me }: { hold: HoldDetail; me: string }): ReactNode {
  const at = hold.status === "expired" ? hold.expires_at : hold.closed_at;
  const approvers =
    hold.status === "approved"
      ? hold.approval.votes.filter(({ counts }) => counts).map(({ email }) => email)
      : [];
  const deciders = [...new Set([...approvers, hold.decided_by ?? ""])];
  const isByChat = hold.approval.votes.at(-1)?.authentication === "chat";
  return (
    <p>
      <strong className="font-semibold">
        {STATUS_WORDS[hold.status]}
        {hold.decided_by &&
          ` by ${listed(
            deciders.map((email) => (email === me ? `${email} (you)` : email)),
            "and",
          )}`}
      </strong>
      {hold.decided_by && isByChat && <span className="text-muted"> · through chat</span>}
      {at && (
        <span className="text-muted">
          {" "}
          · <Time at={at} />
        </span>
      )}
    </p>
  );
}

function explanationOf({ status, reason, claim }: HoldDetail): string {
  if (status === "expired") return "Nobody decided before the deadline, so it was not approved.";
  if (status !== "resolved_at_gate") return reason ?? "";
  const by = claim?.by ? ` by ${claim.by_type === "agent" ? "the agent " : ""}${claim.by}` : "";
  return `The gate says that it was ${claim?.resolution ?? "resolved"}${by} there. Nobody decided it in the portal.`;
}

function fateOfApproval(hold: HoldDetail, isOver: boolean): string {
  const { void_at, spent_at, policy, claim, task_id, history } = hold;
  if (task_id) {
    return void_at
      ? "The approval was made void."
      : "This approves the task. Each action that follows still goes through its gate.";
  }
  if (policy !== null && spent_at && !claim) {
    return "The engine allowed the action once, which used this approval up.";
  }
  if (policy !== null && !spent_at && !void_at) {
    return isOver
      ? "The agent did not use this approval before the deadline, as far as the portal knows."
      : "The agent has not used this approval yet, as far as the portal knows.";
  }
  if (void_at) {
    const voiding = history.findLast(({ type }) => type === "hold.voided");
    const why = voiding?.sentence ?? "The approval was made void.";
    return `${why} A gate that had already read it may still have acted.`;
  }
  return spent_at || hold.result
    ? "The gate reported using this approval."
    : "The gate has not reported using this approval.";
}
