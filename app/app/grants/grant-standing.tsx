import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Prose } from "@/components/ui/marked-text";
import { Time, TimeLeft, useHasPassed } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { GrantItem } from "@/lib/core/protocol/grants-api";
import { post } from "../../_data/api";
import { ConfirmButton } from "../confirm-button";

/** A grant runs out with no entry in the log, so nothing else would refresh a list. */
export const AS_GRANTS_RUN_OUT = { everyMs: 30_000 };

const STATUS_WORDS: Record<GrantItem["status"], string> = {
  live: "Live",
  expired: "Expired",
  used_up: "Used up",
  ended: "Ended",
};

function useStatus({ status, expires_at }: GrantItem): GrantItem["status"] {
  const isOver = useHasPassed(expires_at);
  return status === "live" && isOver ? "expired" : status;
}

/** What is left of a grant, or why nothing is. */
export function GrantStanding({ grant }: { grant: GrantItem }): ReactNode {
  const { uses, used, ended, expires_at } = grant;
  const status = useStatus(grant);
  return (
    <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1 text-xs text-muted tabular-nums">
      <Badge tone={status === "live" ? "urgent" : "neutral"}>{STATUS_WORDS[status]}</Badge>
      {status === "live" && <TimeLeft until={expires_at} />}
      {status === "expired" && <Time at={expires_at} />}
      {ended && <Time at={ended.time} />}
      <span>
        {status === "live"
          ? `${uses - used} of ${counted(uses, "use")} left`
          : `${used} of ${counted(uses, "use")} taken`}
      </span>
      {ended && (
        <span className="basis-full text-[13px]">
          <Prose>{ended.words}</Prose>
        </span>
      )}
    </div>
  );
}

export function RevokeButton({ grant }: { grant: GrantItem }): ReactNode {
  const isLive = useStatus(grant) === "live";
  if (!isLive || !grant.may_revoke) return null;
  return (
    <ConfirmButton
      label="Revoke"
      title="Revoke this grant?"
      confirm="Revoke now"
      onConfirm={() => post("/api/v1/grants/{id}/revoke", { id: grant.id, body: {} })}
    >
      <p className="border-l-2 pl-3 wrap-anywhere">
        <Prose>{grant.sentence}</Prose>
      </p>
      <p>From now on, such a call waits for a person again. Calls that it has allowed stand.</p>
    </ConfirmButton>
  );
}
