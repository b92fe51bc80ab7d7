import { CircleCheck, CircleHelp, CircleSlash, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { useHasPassed } from "@/components/ui/time";
import type { ResultFacts } from "@/lib/core/protocol/results-api";
import {
  type Approval,
  NO_RESULT,
  resultLabel,
  silenceWords,
  warningsOf,
} from "@/lib/core/wording/result-words";

export const RESULT_ICONS = {
  succeeded: CircleCheck,
  failed: CircleX,
  interrupted: CircleSlash,
  unknown: CircleHelp,
};

interface Props {
  facts: ResultFacts;
  /** Given if the action was held. */
  hold?: (Approval & { expires_at: string | null }) | null;
  isGranted?: boolean;
}

/** An action's result in a list. Only a warning has colour, since a failure breaks no rule. */
export function ResultMark({ facts, hold, isGranted = false }: Props): ReactNode {
  const { result, later_results } = facts;
  const isPastDeadline = useHasPassed(hold?.status === "approved" ? hold.expires_at : null);
  if (!result) {
    const silence = isGranted ? NO_RESULT : hold && silenceWords(hold, isPastDeadline);
    return silence && <span className="mt-0.5 block text-xs leading-5 text-muted">{silence}</span>;
  }
  const Icon = RESULT_ICONS[result.status];
  const warnings = warningsOf(facts);
  return (
    <span className="mt-0.5 flex flex-wrap items-center gap-1 text-xs leading-5 text-ink">
      {warnings.map((warning) => (
        <Badge key={warning} tone="risk">
          <TriangleAlert aria-hidden />
          {warning}
        </Badge>
      ))}
      {warnings.length === 0 && (
        <>
          <Icon aria-hidden className="size-3.5 shrink-0" />
          {resultLabel(result)}
        </>
      )}
      {later_results.length > 0 && <Badge tone="urgent">Its reports differ</Badge>}
    </span>
  );
}
