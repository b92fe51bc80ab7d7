import { SearchX } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { HoldView } from "@/components/holds/hold-view";
import { CannotLoad, EmptyState, Loading } from "@/components/ui/states";
import { useHasPassed } from "@/components/ui/time";
import type { InboxDetail } from "@/lib/protocol/tasks-api";
import { ApiError } from "../../_data/api";
import { useRead } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { EraseButton } from "../retention/erase-button";
import { BackButton } from "./back-button";
import { Comments } from "./comments";
import { DecisionBar, type Deciding } from "./decision-bar";
import { useCommandAboveForm, useHasUnseen } from "./use-command-sight";
import { useRevealing } from "./use-revealing";
import { useScrollKeys } from "./use-scroll-keys";

interface Props extends Deciding {
  id: string;
  notice: ReactNode;
  onSelect(id: string): void;
}

export function HoldPane({ id, notice, onSelect, ...deciding }: Props): ReactNode {
  const path = `/inbox/${encodeURIComponent(id)}`;
  const { data: hold, dataUpdatedAt, error, refetch } = useRead<InboxDetail>(path);
  const { revealed, revealing } = useRevealing(id);
  const seesLog = useMay("read");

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
      <h1 className="sr-only lg:hidden">Hold</h1>
      {notice}
      <div ref={pane} role="region" aria-label="Hold" tabIndex={0} className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        {hold ? (
          <HoldView
            hold={hold}
            action={hold.action && (revealed ?? hold.action)}
            revealing={revealing}
            seesLog={seesLog}
            comments={<Comments hold={hold} />}
            erase={hold.action && <EraseButton entry={hold.opened_index} isTask={hold.task_id !== null} />}
            onSelect={onSelect}
          />
        ) : error instanceof ApiError && error.status === 404 ? (
          <EmptyState icon={SearchX} title="There is no such hold">
            <p className="text-muted">The link may be cut short, or be for another portal.</p>
          </EmptyState>
        ) : error ? (
          <CannotLoad what="this hold" cause={error.message} onRetry={() => refetch()} />
        ) : (
          <Loading />
        )}
      </div>
      {hold ? (
        <DecisionBar hold={hold} readAt={dataUpdatedAt} isOverdue={isOverdue} hasUnseen={hasUnseen} {...deciding} />
      ) : (
        <div className="border-t bg-canvas px-4 py-3 lg:hidden">
          <BackButton onClick={deciding.onLeave} />
        </div>
      )}
    </>
  );
}
