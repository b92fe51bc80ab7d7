import Link from "next/link";
import type { ReactNode } from "react";
import { holdPath, ROW_LAYOUT } from "@/components/decisions/decision-row";
import { ResultMark } from "@/components/decisions/result-mark";
import { VerdictBadge } from "@/components/decisions/verdict-badge";
import { STATUS_WORDS } from "@/components/holds/status-badge";
import { Headline, Line } from "@/components/ui/marked-text";
import { Time } from "@/components/ui/time";
import type { HoldItem } from "@/lib/core/protocol/inbox-api";

/** A hold whose gate has not reported the decision behind it. */
export function HeldRow({ hold, at }: { hold: HoldItem; at: string }): ReactNode {
  return (
    <li>
      <Link href={holdPath(hold)} prefetch={false} className={ROW_LAYOUT}>
        <span>
          <VerdictBadge
            decision={{ verdict: "require_approval", hold, claim: null, observed: null }}
          />
        </span>
        <span>
          <Headline>{hold.sentence}</Headline>
          <Line className="mt-0.5 font-mono text-xs text-muted">{hold.summary ?? hold.rule}</Line>
          {!hold.task_id && <ResultMark facts={hold} hold={hold} />}
        </span>
        <Line className="text-[13px] leading-5 text-muted max-lg:hidden">{hold.asker}</Line>
        <span className="link text-[13px] leading-5 max-lg:col-start-2">
          <span className="lg:sr-only">Hold: </span>
          {STATUS_WORDS[hold.status]}
        </span>
        <span className="text-xs leading-5 text-muted max-lg:col-start-2 lg:pr-4.5 lg:text-right">
          <Time at={at} />
        </span>
      </Link>
    </li>
  );
}
