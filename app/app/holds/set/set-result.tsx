import type { ReactNode } from "react";
import { VoteBadge } from "@/components/holds/status-badge";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Line, Prose } from "@/components/ui/marked-text";
import { Row, Rows } from "@/components/ui/rows";
import { counted } from "@/lib/core/base/numbers";
import type { HoldDetail, SetOutcome } from "@/lib/core/protocol/inbox-api";
import { DecisionRegion } from "../decision/decision-region";

/** Those for which nothing was recorded come first, since they still need the reviewer. */
export function SetResult({
  holds,
  outcome,
  onClose,
}: {
  holds: HoldDetail[];
  outcome: SetOutcome;
  onClose(): void;
}): ReactNode {
  const results = holds
    .map((hold) => ({ asked: hold, ...outcome.items.find(({ id }) => id === hold.id) }))
    .sort((a, b) => Number(!!a.hold) - Number(!!b.hold));
  const recorded = results.filter(({ hold }) => hold).length;
  return (
    <>
      <div
        tabIndex={0}
        role="region"
        aria-label="Result"
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        <div className="mx-auto grid max-w-3xl grid-cols-1 gap-3 px-4 py-5 md:px-8">
          <h1 className="text-xl font-semibold tracking-tight">
            Recorded for {recorded} of {counted(holds.length, "hold")}
          </h1>
          <Rows>
            {results.map(({ asked, hold, refusal }) => (
              <Row
                key={asked.id}
                title={<Prose>{asked.sentence}</Prose>}
                note={
                  hold ? (
                    asked.summary && <Line className="font-mono text-xs">{asked.summary}</Line>
                  ) : (
                    <Prose>
                      {refusal?.detail ?? "It was left out, because you could not decide it."}
                    </Prose>
                  )
                }
              >
                {!hold ? <Badge tone="urgent">Not recorded</Badge> : <VoteBadge hold={hold} />}
              </Row>
            ))}
          </Rows>
        </div>
      </div>
      <DecisionRegion>
        <Button look="primary" autoFocus onClick={onClose} className="md:ml-auto">
          Back to the inbox
        </Button>
      </DecisionRegion>
    </>
  );
}
