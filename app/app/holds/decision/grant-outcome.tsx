import type { ReactNode } from "react";
import { GrantLink } from "@/components/grants/grant-link";
import { Prose } from "@/components/ui/marked-text";
import { listed } from "@/lib/core/base/numbers";
import type { GrantItem } from "@/lib/core/protocol/grants-api";
import type { DecidedHold } from "@/lib/core/protocol/deciding-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { grantLengthWords } from "@/lib/core/wording/grant-length";
import { GrantStanding, RevokeButton } from "../../grants/grant-standing";

/** What became of the grant that came with a hold's approvals, by the hold's own record. */
export function GrantOutcome({ hold }: { hold: HoldDetail }): ReactNode {
  if (hold.grant) return <GivenGrant grant={hold.grant} />;
  const { votes } = hold.approval;
  const proposers = votes.filter(({ grant, counts }) => grant && counts);
  if (proposers.length === 0) return null;
  // A list may tell of the approval before the hold itself has been read again.
  if (hold.status === "approved" && votes.some(({ entry }) => entry === hold.closed_index)) {
    return (
      <p className="text-[13px] text-muted">
        No grant arose: one needs every approver to give the same.
      </p>
    );
  }
  const offer = hold.grant_offer;
  if (hold.status !== "pending" || !("proposed" in offer) || !offer.proposed) return null;
  const { minutes, reach } = offer.proposed;
  const emails = [...new Set(proposers.map(({ email }) => email))];
  return (
    <p className="text-[13px] wrap-anywhere">
      {listed(emails, "and")} would also allow {reach === "tool" ? "the whole tool" : "the same"}{" "}
      for {grantLengthWords(minutes)}.{" "}
      <span className="text-muted">
        A grant arises only if every approver gives it, and has the narrowest of their terms.
      </span>
    </p>
  );
}

function GivenGrant({ grant }: { grant: GrantItem }): ReactNode {
  return (
    <div className="flex items-center gap-3 rounded-md border bg-surface px-3 py-2 text-[13px]">
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-1.5">
        <p className="line-clamp-6 wrap-anywhere">
          {grant.status === "live" ? "Later calls may run" : "For a while, calls could run"}{" "}
          <GrantLink id={grant.id}>under a grant</GrantLink>. <Prose>{grant.sentence}</Prose>
        </p>
        <GrantStanding grant={grant} />
      </div>
      <RevokeButton grant={grant} />
    </div>
  );
}

/** One line, for a decision that asked for a grant. */
export function GrantResult({ hold: { grant, status } }: { hold: DecidedHold }): ReactNode {
  if (grant) return <GrantLink id={grant.id}>Grant given</GrantLink>;
  return status === "pending" ? "Grant proposed" : "No grant arose";
}
