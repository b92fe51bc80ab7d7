import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { Matches } from "@/components/tasks/matches";
import { PlanSections } from "@/components/tasks/plan-sections";
import { WhoSubmitted } from "@/components/tasks/who-submitted";
import { DetailSection } from "@/components/ui/detail-section";
import { Fact, Facts } from "@/components/ui/facts";
import { Prose } from "@/components/ui/marked-text";
import type { ActionView } from "@/lib/core/protocol/inbox-api";
import type { InboxDetail } from "@/lib/core/protocol/tasks-api";
import { useMay } from "../../../_data/portal-context";
import type { Revealing } from "./action-sections";
import { RememberedDenial } from "./denial-notes";
import { FieldList } from "./field-list";
import { History } from "./history";
import { HoldAction } from "./hold-action";
import { JustBefore } from "./just-before";
import { Needless } from "./needless";
import { Precedents } from "./precedents";
import { WhoAsked } from "./who-asked";
import { WhoMustApprove } from "./who-must-approve";
import { WhyHeld } from "./why-held";

/** Loaded on demand, since it brings the policy's schema and few holds need it. */
const SayTool = dynamic(async () => (await import("../../policy/say-tool")).SayTool);

interface Props {
  hold: InboxDetail;
  /** The hold's own, or the same with its secrets revealed. */
  action: ActionView | null;
  revealing: Revealing;
  seesLog: boolean;
  comments: ReactNode;
  erase: ReactNode;
  onSelect(id: string): void;
}

/** Answers a reviewer's questions in the order in which they come. */
export function HoldView({
  hold,
  action,
  revealing,
  seesLog,
  comments,
  erase,
  onSelect,
}: Props): ReactNode {
  const mayPublish = useMay("manage_policy");
  return (
    <article className="mx-auto grid max-w-3xl grid-cols-1 gap-6 px-4 py-5 md:px-8">
      <HoldAction hold={hold} action={action} revealing={revealing} />
      {hold.denial && <RememberedDenial key={hold.id} id={hold.id} denial={hold.denial} />}
      {hold.task ? (
        <>
          <DetailSection title="Why it was held">
            <Matches matched={hold.task.matched} />
          </DetailSection>
          <PlanSections task={hold.task} seesLog={seesLog} />
        </>
      ) : (
        <WhyHeld hold={hold} />
      )}
      {mayPublish && hold.unknown_tool && <SayTool name={hold.unknown_tool} />}
      <WhoMustApprove hold={hold} />
      {!hold.task && <JustBefore hold={hold} />}
      {seesLog && <Precedents hold={hold} onSelect={onSelect} />}
      <Needless hold={hold} />
      {comments}
      {hold.task ? (
        <WhoSubmitted task={hold.task} seesLog={seesLog} />
      ) : (
        <WhoAsked hold={hold} action={action} />
      )}
      <History hold={hold} seesLog={seesLog} />
      <details>
        <summary className="py-1 text-[13px] font-semibold">
          Ids{action && !hold.task && ", and the rest of what the gate sent"}
        </summary>
        <div className="mt-2 grid grid-cols-1 gap-1.5">
          <Facts>
            {Object.entries({
              "Hold id": hold.hold_id,
              "Decision id": hold.decision_id,
              "Envelope hash": hold.envelope_hash,
              Digest: hold.digest,
            }).map(([name, value]) => (
              <Fact key={name} name={name} isCode>
                <Prose>{value}</Prose>
              </Fact>
            ))}
          </Facts>
          {action && !hold.task && <FieldList fields={action.rest} />}
        </div>
      </details>
      {erase}
    </article>
  );
}
