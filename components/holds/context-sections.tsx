import Link from "next/link";
import type { ReactNode } from "react";
import { SessionFact } from "@/components/decisions/session-link";
import { VerdictBadge } from "@/components/decisions/verdict-badge";
import { Badge } from "@/components/ui/badge";
import { useClock } from "@/components/ui/clock";
import { ReceiptButton } from "@/components/ui/download-button";
import { Line, Marked, Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Fact, Facts } from "@/components/ui/page";
import { Ago, Time } from "@/components/ui/time";
import type { ActionView, HoldDetail } from "@/lib/protocol/inbox-api";
import { DetailSection } from "./detail-section";
import { STATUS_WORDS, StatusBadge } from "./status-badge";

/** A waiting client asks at least every 30 seconds. */
const SILENCE_MS = 90_000;
const OPENHANDS_WAIT_MS = 15 * 60_000;

export function WhyHeld({ hold }: { hold: HoldDetail }): ReactNode {
  return (
    <DetailSection title="Why it was held">
      <p>
        <Prose>{(hold.policy === null ? hold.rule_words : hold.gate_reason) ?? "A rule of the gate's own held it."}</Prose>
      </p>
      <Facts>
        {hold.policy === null && hold.gate_reason && (
          <Fact name="The gate says">
            <Prose>{hold.gate_reason}</Prose>
          </Fact>
        )}
        <Fact name="Rule" isCode>
          <Prose>{hold.rule}</Prose>
        </Fact>
        {hold.other_rules.map(({ rule, words }) => (
          <Fact key={rule} name="Also matched">
            <Prose>{words ?? ""}</Prose> <span className="font-mono text-[13px] text-muted">{rule}</span>
          </Fact>
        ))}
        {hold.policy !== null && <Fact name="Policy">Version {hold.policy}, in the built-in engine</Fact>}
      </Facts>
    </DetailSection>
  );
}

export function WhoAsked({ hold, action }: { hold: HoldDetail; action: ActionView | null }): ReactNode {
  const openedAt = Date.parse(hold.opened_at);
  const isSilent = useClock((now) => now - Math.max(openedAt, Date.parse(hold.gate_last_polled_at ?? hold.opened_at)) > SILENCE_MS);
  const mayHaveGivenUp = useClock((now) => now - openedAt > OPENHANDS_WAIT_MS) && /openhands/i.test(`${hold.system} ${hold.agent_id}`);
  return (
    <DetailSection title="Who asked">
      <Facts>
        <Fact name="Agent" isCode={!!hold.agent_id}>
          {hold.agent_id ? <Prose>{hold.agent_id}</Prose> : "The gate did not say"}
        </Fact>
        {action?.on_behalf_of && (
          <Fact name="For">
            <Marked segments={action.on_behalf_of} /> <span className="text-muted">(the agent’s claim)</span>
          </Fact>
        )}
        {hold.approval.requester && <Fact name="Requester">{hold.approval.requester}</Fact>}
        <SessionFact gate={hold.gate} session={hold.session} />
        <Fact name="Gate">
          <Link href={`/app/gates/${hold.gate.id}`} prefetch={false} className="link">
            <Prose>{hold.gate.name}</Prose>
          </Link>
          <span className="text-muted"> · {hold.gate_last_polled_at ? <>last asked for answers <Ago at={hold.gate_last_polled_at} /></> : "has never asked for answers"}</span>
        </Fact>
        {hold.just_before.length > 0 && (
          <Fact name="Just before">
            <ul className="grid grid-cols-1 gap-1">
              {hold.just_before.map((decision) => (
                <li key={decision.decision_id} className="flex items-center gap-2">
                  <VerdictBadge decision={decision} />
                  <Line className={`flex-1 ${decision.summary ? "font-mono text-xs" : ""}`}>{decision.summary ?? decision.sentence}</Line>
                  {decision.hold && <span className="text-xs">{STATUS_WORDS[decision.hold.status]}</span>}
                  {decision.claim_conflict && <Badge tone="risk">Contradicted</Badge>}
                  <span className="text-xs text-muted max-sm:hidden">
                    <Ago at={decision.occurred_at} />
                  </span>
                </li>
              ))}
            </ul>
          </Fact>
        )}
      </Facts>
      {hold.status === "pending" && (isSilent || mayHaveGivenUp) && (
        <Notice tone="urgent">
          The agent may no longer be waiting. {isSilent ? "Its gate is not asking for answers." : "OpenHands stops after 15 minutes by default, whatever the deadline."}
        </Notice>
      )}
    </DetailSection>
  );
}

export function Precedents({ hold, onSelect }: { hold: HoldDetail; onSelect(id: string): void }): ReactNode {
  return (
    <DetailSection title={`Earlier decisions on this ${hold.task_id ? "task" : "action"}`}>
      {hold.precedents.length === 0 ? (
        <p className="text-muted">{hold.task_id ? "Nobody has decided a task with the same words before." : hold.action ? "Nobody has decided the same action in the same place before." : "Without the command, no earlier action can be called the same."}</p>
      ) : (
        <ul className="grid grid-cols-1 gap-2">
          {hold.precedents.map((earlier) => (
            <li key={earlier.id} className="flex items-start gap-2">
              <StatusBadge status={earlier.status} />
              <p className="min-w-0">
                <Prose>{earlier.reason ?? ""}</Prose>{" "}
                <button type="button" onClick={() => onSelect(earlier.id)} className="link text-left text-muted">
                  {earlier.decided_by}, <Ago at={earlier.closed_at ?? earlier.opened_at} />
                </button>
              </p>
            </li>
          ))}
        </ul>
      )}
    </DetailSection>
  );
}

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
                {seesLog ? (
                  <Link href={`/app/attest?entry=${entry.index}`} prefetch={false} className="link">
                    Entry {entry.index}
                  </Link>
                ) : (
                  `Entry ${entry.index}`
                )}
              </p>
            </div>
            <ReceiptButton index={entry.index} />
          </li>
        ))}
      </ol>
    </DetailSection>
  );
}
