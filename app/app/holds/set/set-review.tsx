import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { NotLoaded } from "@/components/ui/states";
import { counted } from "@/lib/core/base/numbers";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { isUnanswered, post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";
import { usePortal } from "../../../_data/portal-context";
import { useSideRead } from "../../../_data/side-reads";
import { useDraft } from "../../../_data/use-draft";
import { ChoiceButtons } from "../decision/choice-buttons";
import { type Choice, DecisionForm } from "../decision/decision-form";
import { DecisionRegion } from "../decision/decision-region";
import { GrantOutcome } from "../decision/grant-outcome";
import { type CoveredSet, useGranting } from "../decision/use-granting";
import { useSigning } from "../decision/use-signing";
import { useHasUnseen } from "../detail/use-command-sight";
import { useKeys } from "../keys/use-keys";
import { useScrollKeys } from "../keys/use-scroll-keys";
import { obstacleTo, SetMember } from "./set-member";
import { hasVoted, SetResult } from "./set-result";
import { useSetHolds } from "./use-set-holds";

interface Props {
  ids: string[];
  /** Set if the reviewer was approving one of them with a grant, which the others fall under. */
  covered: CoveredSet | null;
  onLeaveOut(id: string): void;
  onDecided(): void;
  onClose(): void;
}

/**
 * Every command of the set, whole, above one decision. None joins or moves while they are
 * reviewed, and one that ends keeps its place and says so.
 */
export function SetReview({ ids, covered, onLeaveOut, onDecided, onClose }: Props): ReactNode {
  const read = useSetHolds(ids);
  const holds = read.data ?? [];
  const isLoaded = read.data !== undefined;
  const me = usePortal().member.email;
  const [choice, setChoice] = useState<Choice | null>(covered && "approve");
  const [draft, setDraft] = useDraft(`${covered?.from ?? "set"} ${choice}`);
  const recent = useSideRead("/api/v1/me/reasons", "your recent reasons");
  const decidable = (decision: Choice): HoldDetail[] =>
    holds.filter((hold) => obstacleTo(decision, hold) === null);
  const chosen = choice ? decidable(choice) : [];
  const source = chosen.find(({ id }) => id === covered?.from);
  const granting = useGranting(choice === "approve" ? source : undefined, covered?.grant);
  const { signing, sign } = useSigning(chosen, choice);
  // The log may show them as decided before the reply comes.
  const [sent, setSent] = useState<HoldDetail[]>([]);
  const decide = useWrite(async (decision: Choice) => {
    setSent(chosen);
    const grant = granting?.wish && { ...granting.wish, hold: source?.id };
    const decided = { decision, reason: draft.trim(), grant };
    return post("/api/v1/inbox-decisions", {
      body: {
        ...decided,
        holds: chosen.map(({ id, digest }) => ({ id, digest })),
        passkey: await sign(decided),
      },
    });
  });
  // If the reply was lost, the holds' own records still tell what became of the decision.
  const isSettled =
    choice !== null &&
    isUnanswered(decide.error) &&
    chosen.every((hold) => hasVoted(hold, me, choice));
  const isDone = decide.isSuccess || isSettled;
  useEffect(() => {
    if (isDone) onDecided();
  }, [isDone, onDecided]);
  const may = { approve: decidable("approve").length > 0, deny: decidable("deny").length > 0 };
  const pane = useRef<HTMLDivElement>(null);
  const hasUnseen = useHasUnseen(pane, isLoaded);
  useScrollKeys(pane);

  function choose(next: Choice | null): void {
    if (decide.isPending) return;
    decide.reset();
    granting?.choose(null);
    setChoice(next);
  }

  const isIdle = choice === null;
  const mayLeaveOut = (id: string): boolean =>
    covered ? id !== covered.from && decide.isIdle : isIdle && holds.length > 1;
  useKeys({
    a: isIdle && may.approve && (() => choose("approve")),
    d: isIdle && may.deny && (() => choose("deny")),
    escape: () => (isIdle || isDone ? onClose() : choose(null)),
  });

  if (choice && isDone) {
    return (
      <SetResult holds={holds} choice={choice} outcome={decide.data} onClose={onClose}>
        {holds.map(
          (hold) => hold.id === covered?.from && <GrantOutcome key={hold.id} hold={hold} />,
        )}
      </SetResult>
    );
  }
  return (
    <>
      <div className="border-b">
        <h1 className="mx-auto max-w-3xl px-4 py-3 text-base font-semibold md:px-8">
          A set of {counted(ids.length, "hold")}
        </h1>
      </div>
      <div
        ref={pane}
        role="region"
        aria-label="Set"
        tabIndex={0}
        className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        {isLoaded && (
          <div className="mx-auto max-w-3xl divide-y px-4 md:px-8">
            {holds.map((hold, position) => (
              <SetMember
                key={hold.id}
                hold={hold}
                place={`${position + 1} of ${holds.length}`}
                onLeaveOut={mayLeaveOut(hold.id) ? () => onLeaveOut(hold.id) : undefined}
              />
            ))}
          </div>
        )}
        {!isLoaded && <NotLoaded what="the set" read={read} />}
      </div>
      <DecisionRegion>
        {isUnanswered(decide.error) ? (
          <Notice tone="risk">
            Your decision is not confirmed, and may have been recorded. It is safe to submit it
            again.
          </Notice>
        ) : (
          <ErrorNotice error={decide.error} />
        )}
        {choice && !decide.isPending && chosen.length < holds.length && (
          <p className="text-[13px] text-muted">
            This leaves out {counted(holds.length - chosen.length, "hold")} that you cannot {choice}
            .
          </p>
        )}
        {choice && (chosen.length > 0 || decide.isPending) ? (
          <DecisionForm
            key={choice}
            holds={decide.isPending ? sent : chosen}
            choice={choice}
            reason={draft}
            recentReasons={recent?.[choice] ?? []}
            hasUnseen={hasUnseen}
            isSending={decide.isPending}
            signing={signing}
            granting={granting}
            onReason={setDraft}
            onSubmit={() => decide.mutate(choice, { onSuccess: () => setDraft("") })}
            onCancel={() => choose(null)}
          />
        ) : (
          <div className="flex justify-end gap-2">
            <Button onClick={onClose} className="mr-auto">
              Back
            </Button>
            <ChoiceButtons may={may} onChoose={choose} />
          </div>
        )}
      </DecisionRegion>
    </>
  );
}
