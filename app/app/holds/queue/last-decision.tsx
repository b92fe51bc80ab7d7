import type { ReactNode } from "react";
import { VoteBadge } from "@/components/holds/status-badge";
import { ReceiptButton } from "@/components/ui/download-button";
import { Line } from "@/components/ui/marked-text";
import type { Decided } from "../decision/decision-bar";
import { GrantResult } from "../decision/grant-outcome";
import { QuickMark } from "../detail/needless";

/**
 * The inbox moves on after a decision, so this says that it was recorded. It has no timer: text
 * that moves by itself gets misread.
 */
export function LastDecision({
  hold,
  onSelect,
}: {
  hold: Decided;
  onSelect(id: string): void;
}): ReactNode {
  return (
    <div
      role="status"
      className="flex flex-wrap items-center gap-x-2 border-b bg-canvas min-h-9 pr-2 pl-4 text-[13px] text-muted md:py-1"
    >
      <span className="whitespace-nowrap max-sm:hidden">Your last decision:</span>
      <span className="whitespace-nowrap sm:hidden">Last:</span>
      <VoteBadge hold={hold} />
      {hold.wantedGrant && (
        <span className="whitespace-nowrap">
          <GrantResult hold={hold} />
        </span>
      )}
      <button
        type="button"
        onClick={() => onSelect(hold.id)}
        className="min-h-6 min-w-0 flex-1 text-left hover:underline"
      >
        <Line>{hold.sentence}</Line>
      </button>
      <QuickMark id={hold.id} />
      {hold.closed_index !== null && <ReceiptButton index={hold.closed_index} />}
    </div>
  );
}
