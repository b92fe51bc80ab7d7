import { type ReactNode, useRef, useState } from "react";
import { useQueries } from "@tanstack/react-query";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { CannotLoad, Loading } from "@/components/ui/states";
import { counted } from "@/lib/core/base/numbers";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { isUnanswered, post } from "../../../_data/api";
import { readOptions, useWrite } from "../../../_data/hooks";
import { useSideRead } from "../../../_data/side-reads";
import { useDraft } from "../../../_data/use-draft";
import { ChoiceButtons } from "../decision/choice-buttons";
import { type Choice, DecisionForm } from "../decision/decision-form";
import { DecisionRegion } from "../decision/decision-region";
import { useSigning } from "../decision/use-signing";
import { useHasUnseen } from "../detail/use-command-sight";
import { useKeys } from "../keys/use-keys";
import { useScrollKeys } from "../keys/use-scroll-keys";
import { obstacleTo, SetMember } from "./set-member";
import { SetResult } from "./set-result";

interface Props {
  ids: string[];
  onLeaveOut(id: string): void;
  /** `isDone` says that the set was decided. */
  onClose(isDone: boolean): void;
}

/**
 * Every command of the set, whole, above one decision. The holds are read once, so nothing shifts
 * or joins while they are reviewed.
 */
export function SetReview({ ids, onLeaveOut, onClose }: Props): ReactNode {
  const reads = useQueries({
    queries: ids.map((id) => ({
      ...readOptions("/api/v1/inbox/{id}", { id }),
      queryKey: ["set", id],
      staleTime: "static" as const,
      gcTime: 0,
    })),
  });
  const holds = reads.flatMap(({ data }) => data ?? []);
  const isLoaded = holds.length === ids.length;
  const failed = reads.find(({ error }) => error);
  const [choice, setChoice] = useState<Choice | null>(null);
  const [draft, setDraft] = useDraft(`set ${choice}`);
  const recent = useSideRead("/api/v1/me/reasons", "your recent reasons");
  const decidable = (decision: Choice): HoldDetail[] =>
    isLoaded ? holds.filter((hold) => obstacleTo(decision, hold) === null) : [];
  const chosen = choice ? decidable(choice) : [];
  const { signing, sign } = useSigning(chosen, choice);
  const decide = useWrite(async (decision: Choice) => {
    const decided = { decision, reason: draft.trim() };
    return post("/api/v1/inbox-decisions", {
      body: {
        ...decided,
        holds: chosen.map(({ id, digest }) => ({ id, digest })),
        passkey: await sign(decided),
      },
    });
  });
  const may = { approve: decidable("approve").length > 0, deny: decidable("deny").length > 0 };
  const pane = useRef<HTMLDivElement>(null);
  const hasUnseen = useHasUnseen(pane, isLoaded);
  useScrollKeys(pane);

  function choose(next: Choice | null): void {
    if (decide.isPending) return;
    decide.reset();
    setChoice(next);
  }

  const isIdle = choice === null;
  useKeys({
    a: isIdle && may.approve && (() => choose("approve")),
    d: isIdle && may.deny && (() => choose("deny")),
    escape: () => (isIdle || decide.data ? onClose(decide.isSuccess) : choose(null)),
  });

  if (decide.data) {
    return <SetResult holds={holds} outcome={decide.data} onClose={() => onClose(true)} />;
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
                onLeaveOut={isIdle && holds.length > 1 ? () => onLeaveOut(hold.id) : undefined}
              />
            ))}
          </div>
        )}
        {!isLoaded && failed && (
          <CannotLoad
            what="this set"
            cause={failed.error?.message ?? ""}
            onRetry={() => failed.refetch()}
          />
        )}
        {!isLoaded && !failed && <Loading />}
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
        {choice && chosen.length < holds.length && (
          <p className="text-[13px] text-muted">
            This leaves out {counted(holds.length - chosen.length, "hold")} that you cannot {choice}
            .
          </p>
        )}
        {choice ? (
          <DecisionForm
            key={choice}
            holds={chosen}
            choice={choice}
            reason={draft}
            recentReasons={recent?.[choice] ?? []}
            hasUnseen={hasUnseen}
            isSending={decide.isPending}
            signing={signing}
            onReason={setDraft}
            onSubmit={() => decide.mutate(choice, { onSuccess: () => setDraft("") })}
            onCancel={() => choose(null)}
          />
        ) : (
          <div className="flex justify-end gap-2">
            <Button onClick={() => onClose(false)} className="mr-auto">
              Back
            </Button>
            <ChoiceButtons may={may} onChoose={choose} />
          </div>
        )}
      </DecisionRegion>
    </>
  );
}
