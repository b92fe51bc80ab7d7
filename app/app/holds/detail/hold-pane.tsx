import { type ReactNode, useEffect, useRef } from "react";
import { NotLoaded } from "@/components/ui/states";
import { useHasPassed } from "@/components/ui/time";
import { useRead } from "../../../_data/hooks";
import { useMay, usePortal } from "../../../_data/portal-context";
import { EraseButton } from "../../retention/erase-button";
import { type Deciding, DecisionBar } from "../decision/decision-bar";
import { Moves } from "../decision/moves";
import { useScrollKeys } from "../keys/use-scroll-keys";
import { Comments } from "./comments";
import { HoldView } from "./hold-view";
import { useCommandAboveForm, useHasUnseen } from "./use-command-sight";
import { useRevealing } from "./use-revealing";

interface Props extends Deciding {
  id: string;
  /** Such as "3 of 30", or null for a hold that the queue does not list. */
  place: string | null;
  notice: ReactNode;
  onSelect(id: string): void;
}

export function HoldPane({ id, place, notice, onSelect, ...deciding }: Props): ReactNode {
  const read = useRead("/api/v1/inbox/{id}", { id });
  const { data: hold, dataUpdatedAt, refetch } = read;
  const { revealed, revealing } = useRevealing(id);
  const seesLog = useMay("read");
  const mayDecide = useMay("decide");
  const { pending_mine, outage, problem } = usePortal();

  // Only the server can say that a hold expired: someone may have decided it since the last read.
  const isOverdue = useHasPassed(hold?.status === "pending" ? hold.expires_at : null);
  useEffect(() => {
    if (isOverdue) void refetch();
  }, [isOverdue, refetch]);

  const pane = useRef<HTMLDivElement>(null);
  const hasUnseen = useHasUnseen(pane, hold !== undefined);
  useCommandAboveForm(pane, deciding.choice !== null);
  useScrollKeys(pane);

  return (
    <>
      <div className="flex justify-between gap-3 border-b bg-canvas px-4 py-1.5 text-xs font-medium text-muted tabular-nums md:px-8 lg:hidden [@media(max-height:36rem)]:sr-only">
        <h1>Hold {place}</h1>
        {/* A phone hides the rail here, and with it the count. */}
        {mayDecide && !outage && !problem && (
          <p>{pending_mine === 0 ? "None left for you" : `${pending_mine} left for you`}</p>
        )}
      </div>
      {notice}
      <div
        ref={pane}
        role="region"
        aria-label="Hold"
        tabIndex={0}
        className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        {hold ? (
          <HoldView
            hold={hold}
            action={hold.action && (revealed ?? hold.action)}
            revealing={revealing}
            seesLog={seesLog}
            comments={<Comments hold={hold} />}
            erase={
              hold.action && (
                <EraseButton entry={hold.opened_index} isTask={hold.task_id !== null} />
              )
            }
            onSelect={onSelect}
          />
        ) : (
          <NotLoaded what="this hold" read={read} />
        )}
      </div>
      {hold ? (
        <DecisionBar
          hold={hold}
          readAt={dataUpdatedAt}
          isOverdue={isOverdue}
          hasUnseen={hasUnseen}
          {...deciding}
        />
      ) : (
        <div className="border-t bg-canvas px-4 py-3 lg:hidden">
          <Moves onLeave={deciding.onLeave} onNext={deciding.onNext} />
        </div>
      )}
    </>
  );
}
