import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { EnvironmentBadge, StatusBadge } from "@/components/holds/status-badge";
import { Badge } from "@/components/ui/badge";
import { DetailSection } from "@/components/ui/detail-section";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Ago, Time, TimeLeft } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { ActionView, HoldDetail } from "@/lib/core/protocol/inbox-api";
import { ActionSections, type Revealing } from "./action-sections";
import { NotShownNotice, UnderstatedNotice } from "./action-warnings";
import { AtStake } from "./at-stake";
import { AnotherRoute } from "./denial-notes";
import { ResultSections, ResultWarning } from "./result-section";

const UNDO_TONES = {
  reversible: "neutral",
  recoverable: "neutral",
  irreversible: "risk",
  unknown: "urgent",
} as const;

/** What would happen: the part that nobody may decide without. */
export function HoldAction({
  hold,
  action,
  revealing,
}: {
  hold: HoldDetail;
  action: ActionView | null;
  revealing: Revealing;
}): ReactNode {
  return (
    <>
      <header className="grid grid-cols-1 gap-2.5">
        <div className="flex h-5 items-center justify-between gap-2 text-xs text-muted">
          <span>
            Held <Ago at={hold.opened_at} />
          </span>
          {hold.status === "pending" ? (
            <TimeLeft until={hold.expires_at} />
          ) : (
            <StatusBadge status={hold.status} isVoid={hold.void_at !== null} />
          )}
        </div>
        <h2 className="text-xl leading-snug font-semibold tracking-tight">
          <Prose>{hold.sentence}</Prose>
        </h2>
        {!hold.task_id && (
          <p className="-mt-1.5 text-muted">
            <Prose>{hold.asker}</Prose>
          </p>
        )}
        <div className="flex flex-wrap gap-1.5">
          <Badge tone={UNDO_TONES[hold.undo.kind]}>
            {UNDO_TONES[hold.undo.kind] !== "neutral" && <TriangleAlert aria-hidden />}
            {hold.undo.words}
          </Badge>
          {!hold.task_id && <EnvironmentBadge environment={hold.environment} />}
          {hold.reach.map((words) => (
            <Badge key={words}>{words}</Badge>
          ))}
        </div>
      </header>
      <ResultWarning hold={hold} />
      {hold.status !== "pending" && <ResultSections hold={hold} />}
      {hold.route_to && <AnotherRoute denied={hold.route_to} />}
      {hold.altered && (
        <Notice tone="risk">
          {hold.altered} Do not trust what this page shows of it, and run the check on the Attest
          page.
        </Notice>
      )}
      {hold.unknown_tool && (
        <Notice>
          Holdpoint does not know what this tool does, so these labels assume the worst.
        </Notice>
      )}
      <UnderstatedNotice hold={hold} />
      <NotShownNotice hold={hold} />
      {hold.claimed_environment !== null && (
        <Notice>
          It was sent as “<Prose>{hold.claimed_environment}</Prose>”, and counts as{" "}
          {hold.environment} because of how its gate is registered.
        </Notice>
      )}
      {hold.claim_conflict && <Notice tone="risk">{hold.claim_conflict}</Notice>}
      {hold.ack?.outcome === "refused" && (
        <Notice tone="risk">
          The gate reports that its engine refused this decision{hold.ack.reason ? ": " : "."}
          <Prose>{hold.ack.reason ?? ""}</Prose>
        </Notice>
      )}
      <AtStake impact={hold.impact} />
      {action ? (
        <ActionSections action={action} revealing={revealing} isTask={hold.task_id !== null} />
      ) : (
        <NoCommand hold={hold} />
      )}
      {/* While a person may still approve, no other command stands above the one that they would. */}
      {hold.status === "pending" && <ResultSections hold={hold} />}
    </>
  );
}

/** Says why there is no command. An altered hold has a notice of its own. */
function NoCommand({ hold: { erased, altered, task_id } }: { hold: HoldDetail }): ReactNode {
  if (erased) {
    const otherCopies = (erased.copies ?? 1) - 1;
    return (
      <DetailSection title={task_id ? "Task" : "Command"}>
        <Notice>
          It was erased on <Time at={erased.time} as="day" />,{" "}
          {erased.cause === "requested" ? "on request" : "when its time to be kept was over"}
          {otherCopies > 0 && `, with ${counted(otherCopies, "other copy", "other copies")}`}, as
          entry {erased.entry} records. The log keeps its fingerprint, and all else on this page.
        </Notice>
      </DetailSection>
    );
  }
  if (altered) return null;
  return (
    <DetailSection title="Command">
      <Notice tone="urgent">
        The gate sent no command, so you cannot see exactly what would run. All that it reported is
        on this page.
      </Notice>
    </DetailSection>
  );
}
