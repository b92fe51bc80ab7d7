import type { ReactNode } from "react";
import { Button, ignoreSecondClick } from "@/components/ui/button";
import { DetailSection } from "@/components/ui/detail-section";
import { ErrorNotice } from "@/components/ui/notice";
import { listed } from "@/lib/core/base/numbers";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { post } from "../../../_data/api";
import { useRead, useWrite } from "../../../_data/hooks";
import { useMay, usePortal } from "../../../_data/portal-context";

export function Needless({ hold }: { hold: HoldDetail }): ReactNode {
  const mayMark = useMay("comment");
  const markers = hold.approval.needless_by;
  if (hold.task_id || (markers.length === 0 && !mayMark)) return null;
  return (
    <DetailSection title="Was it worth asking?">
      <p role="status" className="text-muted">
        {markers.length > 0
          ? `Marked as needless by ${listed(markers, "and")}.`
          : "A mark decides nothing. It is logged, and counted on the Insights page."}
      </p>
      {mayMark && <MarkButton key={hold.id} hold={hold} />}
    </DetailSection>
  );
}

/** For the line that follows a decision. */
export function QuickMark({ id }: { id: string }): ReactNode {
  const hold = useRead("/api/v1/inbox/{id}", { id }).data;
  if (!hold || hold.task_id) return null;
  // On a phone it takes a line of its own, which leaves the headline its room.
  return (
    <div className="max-sm:order-last max-sm:-ml-3 max-sm:basis-full max-sm:[&>button]:min-h-7">
      <MarkButton key={id} hold={hold} isShort />
    </div>
  );
}

function MarkButton({ hold, isShort }: { hold: HoldDetail; isShort?: boolean }): ReactNode {
  const isMarked = hold.approval.needless_by.includes(usePortal().member.email);
  const mark = useWrite((needless: boolean) =>
    post("/api/v1/inbox/{id}/needless", { id: hold.id, body: { needless } }),
  );
  const [add, undo] = isShort
    ? ["Mark needless", "Unmark"]
    : ["Mark as needless", "Take my mark back"];
  return (
    <>
      <Button
        look={isShort ? "quiet" : "plain"}
        className="w-fit"
        aria-busy={mark.isPending}
        onClick={(event) => {
          ignoreSecondClick(event);
          if (!mark.isPending) mark.mutate(!isMarked);
        }}
      >
        {isMarked ? undo : add}
      </Button>
      <ErrorNotice error={mark.error} />
    </>
  );
}
