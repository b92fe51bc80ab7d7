import type { ReactNode } from "react";
import { DetailSection } from "@/components/ui/detail-section";
import { ReceiptButton } from "@/components/ui/download-button";
import { EntryLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Time } from "@/components/ui/time";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

/** `seesLog` is false for a developer, who has only the receipts. */
export function History({ hold, seesLog }: { hold: HoldDetail; seesLog: boolean }): ReactNode {
  return (
    <DetailSection title="History">
      <ol className="grid grid-cols-1 gap-2">
        {hold.history.map((entry) => (
          <li key={entry.index} className="flex items-start justify-between gap-2">
            <div className="min-w-0">
              <Prose>{entry.sentence}</Prose>
              <p className="text-xs text-muted">
                {entry.time && <Time at={entry.time} />} ·{" "}
                <EntryLink index={entry.index} seesLog={seesLog} />
              </p>
            </div>
            <ReceiptButton index={entry.index} />
          </li>
        ))}
      </ol>
    </DetailSection>
  );
}
