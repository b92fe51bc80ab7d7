import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { DetailSection } from "@/components/ui/detail-section";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Ago, Time, useHasPassed } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { DenialFacts } from "@/lib/core/protocol/denials-api";
import { post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";

export function AnotherRoute({
  denied,
}: {
  denied: NonNullable<DenialFacts["route_to"]>;
}): ReactNode {
  return (
    <Notice tone="urgent">
      <p className="font-semibold">Another route to what {denied.denied_by} denied</p>
      <p>
        <TextLink href={`/app/holds?hold=${denied.id}`}>
          <Prose>{denied.sentence}</Prose>
        </TextLink>
      </p>
      <p className="line-clamp-3">
        “<Prose>{denied.reason}</Prose>”
      </p>
    </Notice>
  );
}

export function RememberedDenial({
  id,
  denial: { until, lifted, tries, last_tried_at, may_lift },
}: {
  id: string;
  denial: NonNullable<DenialFacts["denial"]>;
}): ReactNode {
  const isOver = useHasPassed(until);
  const lift = useWrite(() => post("/api/v1/inbox/{id}/lift-denial", { id }));
  const stands = !lifted && !isOver;
  return (
    <DetailSection title="Since the denial">
      <div role="status" className="grid grid-cols-1 gap-1">
        {last_tried_at ? (
          <p>
            The agent tried this again {tries > 1 && `${counted(tries, "time")}, most recently `}
            <Ago at={last_tried_at} />, and was refused.
          </p>
        ) : (
          stands && <p>The agent has not tried this again.</p>
        )}
        {stands && (
          <p>
            Until <Time at={until} />, its session is refused the same action at once, and another
            route to the same target is held.
          </p>
        )}
        {lifted && (
          <p>
            {lifted.by} lifted the denial <Ago at={lifted.time} />, so the agent may ask again.
          </p>
        )}
        {!lifted && isOver && (
          <p>
            The denial was remembered until <Time at={until} />. The agent may ask again.
          </p>
        )}
      </div>
      {stands && <ErrorNotice error={lift.error} />}
      {stands && may_lift && (
        <Button
          className="w-fit"
          aria-busy={lift.isPending}
          onClick={() => lift.isPending || lift.mutate()}
        >
          Lift the denial
        </Button>
      )}
    </DetailSection>
  );
}
