import type { ReactNode } from "react";
import { hasFreshRefusal } from "@/components/gates/refusal-list";
import { Badge } from "@/components/ui/badge";
import { Ago } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { GateItem } from "@/lib/core/protocol/gates-api";
import type { PortalStatus } from "@/lib/core/protocol/log-api";

export function GateBadges({
  gate,
  status: { pauses, observing },
}: {
  gate: GateItem;
  status: PortalStatus;
}): ReactNode {
  const isPaused =
    gate.revoked_at === null && pauses.some((pause) => (pause.gate ?? gate).id === gate.id);
  return (
    <>
      {gate.revoked_at && <Badge>Revoked</Badge>}
      {gate.environment && <Badge>{gate.environment}</Badge>}
      {gate.workstation && <Badge>workstation</Badge>}
      {isPaused && <Badge tone="risk">Paused</Badge>}
      {observing.some(({ id }) => id === gate.id) && <Badge tone="urgent">Observe mode</Badge>}
      {hasFreshRefusal(gate) && <Badge tone="risk">Recent refusals</Badge>}
    </>
  );
}

export function GateActivity({ gate }: { gate: GateItem }): ReactNode {
  return (
    <>
      {gate.last_heard_at ? (
        <>
          Last heard from <Ago at={gate.last_heard_at} />
        </>
      ) : (
        "Never heard from"
      )}
      {gate.pending > 0 && ` · ${counted(gate.pending, "pending hold")}`}
    </>
  );
}
