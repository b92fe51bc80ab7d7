import type { ReactNode } from "react";
import { SessionFact } from "@/components/decisions/session-fact";
import { DetailSection } from "@/components/ui/detail-section";
import { Fact, Facts } from "@/components/ui/facts";
import { EntryLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Time } from "@/components/ui/time";
import type { TaskDetail } from "@/lib/core/protocol/tasks-api";

export function WhoSubmitted({ task, seesLog }: { task: TaskDetail; seesLog: boolean }): ReactNode {
  const { gate, log_index, hold_id, scorecard } = task;
  // A session has a page only once it has a hold or a decision.
  const hasSessionPage =
    hold_id !== undefined || scorecard.some(({ label }) => label === "evidence");
  return (
    <DetailSection title="Who asked">
      <Facts>
        <Fact name="From">
          <Prose>{senderOf(task)}</Prose>
        </Fact>
        <SessionFact gate={hasSessionPage ? gate : null} session={task.session_id} />
        <Fact name="Screened">
          <Time at={task.submitted_at} /> · <EntryLink index={log_index} seesLog={seesLog} />
        </Fact>
      </Facts>
    </DetailSection>
  );
}

function senderOf({ gate, requester }: TaskDetail): string {
  if (!gate) return requester ?? "";
  return requester ? `An agent of ${requester}, through ${gate.name}` : `The gate ${gate.name}`;
}
