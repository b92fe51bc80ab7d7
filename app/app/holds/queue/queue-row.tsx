import { type ReactNode, useEffect, useRef } from "react";
import { ResultMark } from "@/components/decisions/result-mark";
import { StatusBadge } from "@/components/holds/status-badge";
import { Headline, Line } from "@/components/ui/marked-text";
import { Ago, TimeLeft } from "@/components/ui/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { HoldItem } from "@/lib/core/protocol/inbox-api";
import { knownEnvironment } from "@/lib/core/protocol/normalise";
import { NO_GATE } from "@/lib/core/protocol/task";
import { warningsOf } from "@/lib/core/wording/result-words";

interface Props {
  hold: HoldItem;
  isSelected: boolean;
  isTabStop: boolean;
  /** It has left the list, and stays only so that the rows below do not move. */
  hasLeft: boolean;
  /** Given while a set is being picked. */
  pick?: { isPicked: boolean; toggle(): void };
  onSelect(id: string): void;
}

/** A decision never changes a row's height, so it cannot shift the rows below. */
export function QueueRow({
  hold,
  isSelected,
  isTabStop,
  hasLeft,
  pick,
  onSelect,
}: Props): ReactNode {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (!isSelected) return;
    link.current?.scrollIntoView({ block: "nearest" });
    // Focus left on another row would make Enter open that one.
    if (link.current?.closest("ul")?.contains(document.activeElement)) link.current.focus();
  }, [isSelected]);
  const showsResult = !hold.task_id && (!hasLeft || warningsOf(hold).length > 0);
  return (
    <li className="flex border-b">
      {pick && (
        <label className="flex w-11 shrink-0 cursor-pointer items-center justify-center hover:bg-sunken">
          <input
            type="checkbox"
            aria-label={`Pick: ${hold.sentence}`}
            checked={pick.isPicked}
            onChange={pick.toggle}
            className="size-4 accent-ink"
          />
        </label>
      )}
      <a
        ref={link}
        href={`?hold=${hold.id}`}
        tabIndex={isTabStop ? 0 : -1}
        aria-current={isSelected || undefined}
        onClick={(event) => {
          if (event.metaKey || event.ctrlKey || event.shiftKey) return;
          event.preventDefault();
          onSelect(hold.id);
        }}
        className="grid min-w-0 flex-1 grid-cols-1 gap-1 border-l-2 border-l-transparent py-2.5 pr-4 pl-3.5 -outline-offset-2 hover:bg-sunken aria-[current]:border-l-ink aria-[current]:bg-sunken"
      >
        <Headline className={hasLeft ? "text-muted" : ""}>{hold.sentence}</Headline>
        <span className="flex h-4 items-center justify-between gap-2 text-xs text-muted">
          {hold.summary ? (
            <Line className="font-mono">{hold.summary}</Line>
          ) : (
            <span className="italic">
              {hold.command_erased
                ? `${hold.task_id ? "Task" : "Command"} erased`
                : "No command sent"}
            </span>
          )}
          {hold.irreversible && (
            <span className="shrink-0 font-medium text-risk">Irreversible</span>
          )}
        </span>
        {hold.policy !== null && hold.rule === RULES.anotherRoute && (
          <Line className="text-xs font-medium text-urgent">Another route to what was denied</Line>
        )}
        {hold.stakes && <Line className="text-xs text-muted">{hold.stakes}</Line>}
        <span className="flex h-5 items-center justify-between gap-2 text-xs text-muted">
          {hold.status === "pending" ? (
            <>
              <Line>{originOf(hold)}</Line>
              {hold.approvals && hold.approvals.needed > 1 && (
                <span className="ml-auto shrink-0 font-medium text-ink tabular-nums">
                  {hold.approvals.given} of {hold.approvals.needed}
                  <span className="sr-only"> approvals</span>
                </span>
              )}
              {hasLeft ? (
                <span className="whitespace-nowrap">No longer pending</span>
              ) : (
                <TimeLeft until={hold.expires_at} />
              )}
            </>
          ) : (
            <>
              <StatusBadge status={hold.status} isVoid={hold.void_at !== null} />
              <Line className="flex-1">
                {hold.decided_by ? `${hold.decided_by}: ${hold.reason}` : ""}
              </Line>
              <Ago at={hold.closed_at ?? hold.expires_at ?? hold.opened_at} />
            </>
          )}
        </span>
        {showsResult && <ResultMark facts={hold} hold={hold} />}
      </a>
    </li>
  );
}

function originOf({ task_id, environment, asker, gate }: HoldItem): string {
  if (task_id) return `task · ${gate.id === NO_GATE.id ? "from a person" : gate.name}`;
  return `${knownEnvironment(environment) ?? environment} · ${asker}`;
}
