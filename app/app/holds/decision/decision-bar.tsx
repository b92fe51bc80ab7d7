import { type ReactNode, useState } from "react";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import type { DecidedHold } from "@/lib/core/protocol/deciding-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { usePortal } from "../../../_data/portal-context";
import { useSideRead } from "../../../_data/side-reads";
import { useDraft } from "../../../_data/use-draft";
import { useKeys } from "../keys/use-keys";
import { ChoiceButtons } from "./choice-buttons";
import { type Choice, DecisionForm } from "./decision-form";
import { DecisionRegion } from "./decision-region";
import { GrantOutcome } from "./grant-outcome";
import { HoldOutcome } from "./hold-outcome";
import { Moves, type Moving } from "./moves";
import { Standing } from "./standing";
import { useDecide } from "./use-decide";
import { type CoveredSet, useGranting } from "./use-granting";
import { useSigning } from "./use-signing";

export interface Decided extends DecidedHold {
  /** The decision asked for a grant, whether or not one arose. */
  wantedGrant: boolean;
}

export interface Deciding extends Moving {
  /** Which confirmation is open, if any. */
  choice: Choice | null;
  onChoose(choice: Choice | null): void;
  onDecided(hold: Decided): void;
  onReviewCovered(set: CoveredSet): void;
}

interface Props extends Deciding {
  hold: HoldDetail;
  readAt: number;
  /** Pending when it was last read, and past its deadline by this page's clock. */
  isOverdue: boolean;
  hasUnseen: boolean;
}

export function DecisionBar({
  hold,
  readAt,
  isOverdue,
  hasUnseen,
  choice,
  onChoose,
  onDecided,
  onReviewCovered,
  ...moving
}: Props): ReactNode {
  const { member } = usePortal();
  const recent = useSideRead("/api/v1/me/reasons", "your recent reasons");
  const [draft, setDraft] = useDraft(`${hold.id} ${choice}`);
  const { signing, sign } = useSigning([hold], choice);
  const { decide, isUnconfirmed, refusal } = useDecide(hold, readAt, sign);
  const [stops, setStops] = useState(false);
  const stopping =
    choice === "deny" && hold.policy !== null ? { isOn: stops, onChange: setStops } : undefined;
  const offered = useGranting(hold);
  const granting = choice === "approve" ? offered : null;
  const { approval } = hold;
  const isOpen = hold.status === "pending";
  const isLive = isOpen && !isOverdue && !hold.altered;
  const may = {
    approve: isLive && approval.cannot_approve === null,
    deny: isLive && approval.cannot_deny === null,
  };

  function choose(chosen: Choice | null): void {
    if (decide.isPending) return;
    decide.reset();
    setStops(false);
    offered?.choose(null);
    onChoose(chosen);
  }

  function reviewCovered(): void {
    if (!granting?.chosen || decide.isPending) return;
    const { minutes, scope } = granting.chosen;
    const ids = [hold.id, ...scope.covered_holds.map(({ id }) => id)];
    onReviewCovered({ from: hold.id, ids, grant: { minutes, reach: scope.reach } });
  }

  // With a confirmation open the letters sleep even if its field has gone, or the rest of a typed
  // reason would act as keys.
  useKeys({
    a: may.approve && !choice && (() => choose("approve")),
    d: may.deny && !choice && (() => choose("deny")),
    escape: choice !== null && (() => choose(null)),
  });

  const ownVote = approval.votes.findLast(({ email }) => email === member.email);
  const wasRecorded = !refusal && (ownVote ? ownVote.decision === choice : decide.isSuccess);
  const cameTooLate = choice !== null && !isOpen && !decide.isPending && !wasRecorded;
  return (
    <DecisionRegion>
      {cameTooLate && (
        <Notice tone="urgent">
          This hold closed before your decision, which was not recorded.{" "}
          <button type="button" onClick={() => choose(null)} className="link">
            Dismiss
          </button>
        </Notice>
      )}
      {isOpen && <ErrorNotice error={refusal} />}
      {isOpen && isUnconfirmed && ownVote?.decision !== choice && (
        <Notice tone="risk">
          Your decision is not confirmed, and may have been recorded.
          {may.deny && " It is safe to submit it again."}
        </Notice>
      )}
      {!isOpen && <HoldOutcome hold={hold} me={member.email} />}
      {isOverdue && (
        <p role="status">
          The deadline has passed. The outcome is not yet confirmed by the server.
        </p>
      )}
      {isOpen && hold.altered && (
        <p className="text-muted">This hold cannot be decided, because its record was altered.</p>
      )}
      {isLive && <Standing hold={hold} hasVoted={ownVote !== undefined} />}
      {!isOverdue && <GrantOutcome hold={hold} />}
      {may.deny && choice && may[choice] ? (
        <DecisionForm
          key={choice}
          holds={[hold]}
          choice={choice}
          reason={draft}
          recentReasons={recent?.[choice] ?? []}
          hasUnseen={hasUnseen}
          isSending={decide.isPending}
          signing={signing}
          stopping={stopping}
          granting={granting}
          onReviewCovered={reviewCovered}
          onReason={setDraft}
          onSubmit={() =>
            decide.mutate(
              {
                decision: choice,
                reason: draft.trim(),
                stop_session: stopping?.isOn,
                grant: granting?.wish,
              },
              {
                onSuccess: (decided, { grant }) => onDecided({ ...decided, wantedGrant: !!grant }),
              },
            )
          }
          onCancel={() => choose(null)}
        />
      ) : (
        <Moves {...moving}>{may.deny && <ChoiceButtons may={may} onChoose={choose} />}</Moves>
      )}
    </DecisionRegion>
  );
}
