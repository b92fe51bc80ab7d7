import { ChevronRight } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { GrantLink } from "@/components/grants/grant-link";
import { STATUS_WORDS } from "@/components/holds/status-badge";
import { Badge } from "@/components/ui/badge";
import { ReceiptButton } from "@/components/ui/download-button";
import { Fact, Facts } from "@/components/ui/facts";
import { EntryLink } from "@/components/ui/links";
import { Headline, Line, Prose } from "@/components/ui/marked-text";
import { Time } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { DecisionItem } from "@/lib/core/protocol/inbox-api";
import { refusalWords } from "@/lib/core/wording/rule-words";
import { ResultMark } from "./result-mark";
import { SessionFact } from "./session-fact";
import { UngovernedBadges, UngovernedFacts } from "./ungoverned";
import { ObservedBadge, VerdictBadge } from "./verdict-badge";

interface Props {
  decision: DecisionItem;
  /** Takes the place of a summary that was cut. It is not rendered until the row is opened. */
  wholeCommand: ReactNode;
  /** The facts of its results. They too are not rendered until the row is opened. */
  reports: ReactNode;
  erase?: ReactNode;
  /** False for a developer, who may not read the log. */
  seesLog?: boolean;
  /** False where another row of the list stands for the same action, and has its result. */
  marksResult?: boolean;
}

export const ROW_LAYOUT =
  "grid list-none grid-cols-[4.25rem_minmax(0,1fr)] items-start gap-x-3 gap-y-1 px-4 py-2.5 -outline-offset-2 hover:bg-sunken lg:grid-cols-[4.25rem_minmax(0,1fr)_10rem_9.5rem_9rem]";

export function holdPath({ id, status }: NonNullable<DecisionItem["hold"]>): string {
  return `/app/holds?${new URLSearchParams({ ...(status !== "pending" && { status: "closed" }), hold: id })}`;
}

export function DecisionRow({
  decision,
  wholeCommand,
  reports,
  erase,
  seesLog = true,
  marksResult = true,
}: Props): ReactNode {
  const { hold, summary, conflicts } = decision;
  const [isOpen, setOpen] = useState(false);
  const isCut = summary?.endsWith("…");
  return (
    <li className="relative">
      <details className="group/row" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary className={ROW_LAYOUT}>
          <span>
            <VerdictBadge decision={decision} />
          </span>
          <span>
            <Headline>{decision.sentence}</Headline>
            <Line className="mt-0.5 font-mono text-xs text-muted">
              {summary ?? (decision.command_erased ? "Command erased" : decision.rule)}
            </Line>
            {decision.rule === RULES.validation && decision.reason && (
              <Badge tone="risk">Refused: {refusalWords(decision.reason)}</Badge>
            )}
            {decision.grant && <Badge>Under a grant</Badge>}
            <UngovernedBadges decision={decision} />
            <ObservedBadge observed={decision.observed} />{" "}
            {decision.claim_conflict && <Badge tone="risk">Contradicts the portal’s record</Badge>}{" "}
            {conflicts > 0 && <Badge tone="risk">{counted(conflicts, "conflicting repeat")}</Badge>}
            {marksResult && (
              <ResultMark
                facts={decision}
                hold={
                  hold && decision.verdict !== "deny" ? { ...hold, policy: decision.policy } : null
                }
                isGranted={decision.grant !== null}
              />
            )}
          </span>
          <span className="text-[13px] leading-5 wrap-anywhere text-muted max-lg:hidden">
            <span className="line-clamp-2">
              <Prose>{decision.asker}</Prose>
            </span>
          </span>
          <span className="text-[13px] leading-5 text-muted max-lg:hidden">
            {!hold &&
              decision.hold_id &&
              (isAboutAnother(decision) ? "Another action’s hold" : "Not in the inbox")}
          </span>
          <span className="flex items-center gap-1 text-xs leading-5 text-muted max-lg:col-start-2 lg:justify-end">
            <Time at={decision.occurred_at} />
            <ChevronRight aria-hidden className="size-3.5 shrink-0 group-open/row:rotate-90" />
          </span>
        </summary>
        <DecisionFacts
          decision={decision}
          wholeCommand={isOpen && isCut && wholeCommand}
          reports={isOpen && reports}
          erase={erase}
          seesLog={seesLog}
        />
      </details>
      {/* Outside the summary, since a link inside one is lost to screen readers. */}
      {hold && (
        <Link
          href={holdPath(hold)}
          prefetch={false}
          className={
            "link text-[13px] leading-6 max-lg:mb-2 max-lg:ml-24 " +
            "max-lg:inline-block lg:absolute lg:top-2 lg:right-43 lg:w-38"
          }
        >
          <span className="lg:sr-only">Hold: </span>
          {STATUS_WORDS[hold.status]}
          {hold.void_at && ", then void"}
        </Link>
      )}
    </li>
  );
}

function DecisionFacts({ decision, wholeCommand, reports, erase, seesLog }: Props): ReactNode {
  const { hold, claim, resubmissions } = decision;
  const withoutHold = isAboutAnother(decision)
    ? "None for this action: that hold is about another."
    : "This hold never reached the inbox.";
  const entry = (index: number): ReactNode => (
    <EntryLink index={index} seesLog={seesLog}>
      entry {index}
    </EntryLink>
  );
  const codes = {
    "Decision id": !decision.ungoverned && decision.decision_id,
    Agent: decision.agent_id,
    System: decision.system,
    Rule: !decision.ungoverned && decision.rule,
    "Hold id": decision.hold_id,
    "Envelope hash": decision.envelope_hash,
  };
  return (
    <div className="flex flex-wrap items-end gap-3 border-t border-dashed px-4 py-3">
      <div className="min-w-0 flex-1 basis-72">
        <Facts>
          {decision.reason && (
            <Fact name="Why">
              <Prose>{decision.reason}</Prose>
            </Fact>
          )}
          {decision.summary && (
            <Fact name="Action" isCode>
              {wholeCommand || <Prose>{decision.summary}</Prose>}
            </Fact>
          )}
          {reports}
          {Object.entries(codes).map(
            ([name, value]) =>
              value && (
                <Fact key={name} name={name} isCode>
                  <Prose>{value}</Prose>
                </Fact>
              ),
          )}
          <Fact name="Asked by">
            <Prose>{decision.asker}</Prose>
          </Fact>
          <Fact name="Environment">
            <Prose>{decision.environment}</Prose>
          </Fact>
          <UngovernedFacts decision={decision} />
          {!decision.ungoverned && (
            <Fact name="Decided by">
              {decision.policy === null
                ? "The gate, by its own word and clock"
                : `The built-in engine, under version ${decision.policy} of the policy`}
            </Fact>
          )}
          {decision.grant && (
            <Fact name="Under a grant">
              Use {decision.grant.use} of <GrantLink id={decision.grant.id}>this grant</GrantLink>.
              No person saw this call first.
            </Fact>
          )}
          <SessionFact gate={decision.gate} session={decision.session} />
          <Fact name="Gate">
            <Prose>{decision.gate.name}</Prose>
          </Fact>
          {decision.hold_id && (
            <Fact name="The portal’s record">
              {hold
                ? `${STATUS_WORDS[hold.status]}${hold.decided_by ? ` by ${hold.decided_by}` : ""}${hold.void_at ? ", then void" : ""}`
                : withoutHold}
            </Fact>
          )}
          {claim && (
            <Fact name="The gate’s claim">
              <Prose>{`${claim.resolution}${claim.by ? ` by ${claim.by} (${claim.by_type})` : ""}`}</Prose>
            </Fact>
          )}
          {decision.claim_conflict && <Fact name="Contradiction">{decision.claim_conflict}</Fact>}
          {resubmissions.map(({ decision_id, log_index }) => (
            <Fact key={decision_id} name="Then allowed as">
              <Prose>{decision_id}</Prose>, {entry(log_index)}
            </Fact>
          ))}
          <Fact name="Received">
            <Time at={decision.received_at} />, {entry(decision.log_index)}
          </Fact>
        </Facts>
      </div>
      {erase}
      {seesLog && <ReceiptButton look="plain" index={decision.log_index} />}
    </div>
  );
}

/**
 * For a decision that names a hold and is shown with none. The engine names only holds that exist.
 */
function isAboutAnother({ claim_conflict, policy }: DecisionItem): boolean {
  return claim_conflict !== null || policy !== null;
}
