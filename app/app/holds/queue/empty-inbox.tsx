import { Cable, CheckCheck, Unplug } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { sendHoldCommand } from "@/components/gates/commands";
import { hasFreshRefusal } from "@/components/gates/refusal-list";
import { ButtonLink } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy-block";
import { Line } from "@/components/ui/marked-text";
import { EmptyState } from "@/components/ui/states";
import { Ago } from "@/components/ui/time";
import type { GateItem } from "@/lib/core/protocol/gates-api";

/** An empty inbox is good news only if gates can reach it. */
export function EmptyInbox({
  gates,
  mayRegister,
  program,
}: {
  gates: GateItem[];
  mayRegister: boolean;
  program: string;
}): ReactNode {
  const live = gates.filter((gate) => gate.revoked_at === null);
  if (live.some(hasFreshRefusal)) {
    return (
      <EmptyState icon={Unplug} title="No hold is waiting, but calls were refused">
        <p className="text-muted">
          A refused hold does not arrive here, and its gate’s page says why. Each gate was last
          heard from:
        </p>
        <LastHeard gates={live} />
      </EmptyState>
    );
  }
  if (live.every((gate) => gate.last_heard_at === null)) {
    return (
      <EmptyState
        icon={Cable}
        title={live.length > 0 ? "No gate has called yet" : "No gate is connected"}
      >
        <p className="text-muted">
          A gate stands before an agent, and sends its risky actions here for a person to decide.
        </p>
        {live.length === 0 && !mayRegister && (
          <p className="text-muted">Ask an admin to register one.</p>
        )}
        {live.length === 0 && mayRegister && (
          <ButtonLink look="primary" href="/app/gates?register=1">
            Register a gate
          </ButtonLink>
        )}
        <p className="mt-2 text-muted">Once a gate is connected, this sends a first hold:</p>
        <div className="w-full">
          <CopyBlock label="Command that sends a hold">{sendHoldCommand(program)}</CopyBlock>
        </div>
        {live.length > 0 && <ButtonLink href="/app/gates">See the gates</ButtonLink>}
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={CheckCheck} title="All clear">
      <p className="text-muted">No hold is waiting. Each gate was last heard from:</p>
      <LastHeard gates={live} />
    </EmptyState>
  );
}

function LastHeard({ gates }: { gates: GateItem[] }): ReactNode {
  return (
    <ul className="w-full divide-y rounded-lg border text-left">
      {gates.map((gate) => (
        <li key={gate.id} className="flex items-center justify-between gap-3 px-3 py-2">
          <div className="min-w-0">
            <Link href={`/app/gates/${gate.id}`} prefetch={false} className="block hover:underline">
              <Line>{gate.label}</Line>
            </Link>
            {hasFreshRefusal(gate) && <p className="text-[13px] text-risk">Recent refusals</p>}
          </div>
          <span className="shrink-0 text-muted">
            {gate.last_heard_at ? <Ago at={gate.last_heard_at} /> : "never"}
          </span>
        </li>
      ))}
    </ul>
  );
}
