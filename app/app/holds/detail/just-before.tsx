import type { ReactNode } from "react";
import { VerdictBadge } from "@/components/decisions/verdict-badge";
import { STATUS_WORDS } from "@/components/holds/status-badge";
import { Badge } from "@/components/ui/badge";
import { DetailSection } from "@/components/ui/detail-section";
import { Line } from "@/components/ui/marked-text";
import { Ago } from "@/components/ui/time";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

export function JustBefore({ hold }: { hold: HoldDetail }): ReactNode {
  if (hold.just_before.length === 0) return null;
  return (
    <DetailSection title="Just before" aside={`${scopeOf(hold)}, newest first`}>
      <ul className="grid grid-cols-1 gap-2 text-[13px]">
        {hold.just_before.map((decision) => (
          <li key={decision.decision_id} className="flex items-baseline gap-2">
            <span className="min-w-16 shrink-0">
              <VerdictBadge decision={decision} />
            </span>
            <div className="grid flex-1 grid-cols-1">
              <Line>{decision.sentence}</Line>
              {decision.summary && (
                <Line className="font-mono text-xs text-muted">{decision.summary}</Line>
              )}
              {hold.session !== null && decision.session === null && (
                <span className="text-xs text-muted">Its session is not known.</span>
              )}
            </div>
            {decision.hold && (
              <span className="text-xs">
                {STATUS_WORDS[decision.hold.status]}
                {decision.hold.void_at && ", then void"}
              </span>
            )}
            {decision.verdict === "ungoverned" && <span className="text-xs">Ungoverned</span>}
            {decision.grant && <span className="text-xs">Under a grant</span>}
            {decision.claim_conflict && <Badge tone="risk">Contradicted</Badge>}
            <span className="text-xs text-muted max-sm:hidden">
              <Ago at={decision.occurred_at} />
            </span>
          </li>
        ))}
      </ul>
    </DetailSection>
  );
}

function scopeOf({ session, just_before }: HoldDetail): string {
  if (session === null) return "The same agent, in any session";
  return just_before.every((step) => step.session === session) ? "This session" : "The same agent";
}
