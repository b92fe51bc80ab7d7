import type { ReactNode } from "react";
import { VoteBadge } from "@/components/holds/status-badge";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { TextLink } from "@/components/ui/links";
import { Line, Prose } from "@/components/ui/marked-text";
import { Row, Rows } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { SetOutcome } from "@/lib/core/protocol/deciding-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { usePortal } from "../../../_data/portal-context";
import type { Choice } from "../decision/decision-form";
import { DecisionRegion } from "../decision/decision-region";
import { OutcomeLine } from "../decision/hold-outcome";
import { obstacleTo } from "./set-member";

interface Result {
  hold: HoldDetail;
  isRecorded: boolean;
  /** Why nothing was recorded for a hold that is still open. */
  obstacle: string | null;
}

/** Whether the hold's own record shows that decision, whatever became of the reply. */
export function hasVoted({ approval }: HoldDetail, me: string, choice: Choice): boolean {
  return approval.votes.findLast(({ email }) => email === me)?.decision === choice;
}

/** Those for which nothing was recorded come first, since they may still need the reviewer. */
export function SetResult({
  holds,
  choice,
  outcome,
  onClose,
  children,
}: {
  holds: HoldDetail[];
  choice: Choice;
  /** Undefined if the reply was lost. */
  outcome: SetOutcome | undefined;
  onClose(): void;
  /** What else came of the decision. */
  children?: ReactNode;
}): ReactNode {
  const me = usePortal().member.email;
  function resultOf(hold: HoldDetail): Result {
    const answer = outcome?.items.find(({ id }) => id === hold.id);
    const isRecorded = !!answer?.hold || hasVoted(hold, me, choice);
    const isOpen = hold.status === "pending";
    return {
      hold: isOpen ? { ...hold, ...answer?.hold, sentence: hold.sentence } : hold,
      isRecorded,
      obstacle:
        isOpen && !isRecorded ? (answer?.refusal?.detail ?? obstacleTo(choice, hold)) : null,
    };
  }
  const results = holds.map(resultOf).sort((a, b) => Number(a.isRecorded) - Number(b.isRecorded));
  const recorded = results.filter(({ isRecorded }) => isRecorded).length;
  return (
    <>
      <div
        tabIndex={0}
        role="region"
        aria-label="Result"
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        <div className="mx-auto grid max-w-3xl grid-cols-1 gap-3 px-4 py-5 md:px-8">
          <h1 className="text-xl font-semibold tracking-tight">
            Recorded for {recorded} of {counted(holds.length, "hold")}
          </h1>
          {children}
          <Rows>
            {results.map((result) => (
              <ResultRow key={result.hold.id} {...result} me={me} />
            ))}
          </Rows>
        </div>
      </div>
      <DecisionRegion>
        <Button look="primary" autoFocus onClick={onClose} className="md:ml-auto">
          Back to the inbox
        </Button>
      </DecisionRegion>
    </>
  );
}

/** Its link opens a new tab, since the result cannot be called up again. */
function ResultRow({ hold, isRecorded, obstacle, me }: Result & { me: string }): ReactNode {
  const ownVote = hold.approval.votes.findLast(({ email }) => email === me);
  return (
    <Row
      title={
        <TextLink href={`/app/holds?hold=${hold.id}`} target="_blank">
          <Prose>{hold.sentence}</Prose>
        </TextLink>
      }
      note={
        <div className="grid grid-cols-1 gap-1">
          {hold.summary && <Line className="font-mono text-xs">{hold.summary}</Line>}
          {hold.status === "pending" ? (
            <p>
              <Prose>{obstacle ?? "It is still pending."}</Prose>
              {isRecorded && ownVote && (
                <>
                  {" "}
                  You approved · <Time at={ownVote.time} />
                </>
              )}
            </p>
          ) : (
            <OutcomeLine hold={hold} me={me} />
          )}
        </div>
      }
    >
      {isRecorded ? <VoteBadge hold={hold} /> : <Badge tone="urgent">Yours not recorded</Badge>}
    </Row>
  );
}
