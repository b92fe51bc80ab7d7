import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { listed } from "@/lib/core/base/numbers";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

/** Above the buttons: how far the quorum is, and why a button is unavailable. */
export function Standing({
  hold: { approval, approvals },
  hasVoted,
}: {
  hold: HoldDetail;
  hasVoted: boolean;
}): ReactNode {
  const { cannot_approve, cannot_deny, votes, needs_passkey, has_passkey } = approval;
  const voters = votes.filter(({ counts }) => counts).map(({ email }) => email);
  const isQuorum = approvals !== null && approvals.needed > 1;
  if (!isQuorum && !cannot_approve) return null;
  return (
    <p className="text-[13px] text-muted">
      {isQuorum && (
        <>
          <strong className="font-semibold text-ink tabular-nums">
            {approvals.given} of {approvals.needed} approvals
          </strong>
          {voters.length > 0 && `, by ${listed(voters, "and")}`}.{" "}
        </>
      )}
      {cannot_deny && !hasVoted && "Not yours to decide. "}
      <Prose>
        {cannot_approve ?? (isQuorum ? quorumNote(approvals.needed - approvals.given) : "")}
      </Prose>{" "}
      {!cannot_deny && needs_passkey && !has_passkey && (
        <TextLink href="/app/account">Add a passkey</TextLink>
      )}
    </p>
  );
}

function quorumNote(lacking: number): string {
  if (lacking > 1) return "Yours alone releases nothing.";
  if (lacking === 0) {
    return "An earlier vote counts again. One more approval, a repeated one too, completes it.";
  }
  return "";
}
