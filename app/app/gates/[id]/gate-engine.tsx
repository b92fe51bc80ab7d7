import type { ReactNode } from "react";
import { PauseNotice } from "@/app/app/gates/pause-notice";
import { CopyBlock } from "@/components/ui/copy-block";
import { TextLink } from "@/components/ui/links";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import type { ModeBody } from "@/lib/core/protocol/controls-api";
import type { GateDetail } from "@/lib/core/protocol/gates-api";
import type { PauseItem } from "@/lib/core/protocol/log-api";
import { post } from "../../../_data/api";
import { useMay, usePortal } from "../../../_data/portal-context";
import { ConfirmButton } from "../../confirm-button";
import { PauseButton, usePause } from "../pause-button";
import { GateFailMode } from "./gate-fail-mode";

export function GateEngine({ gate }: { gate: GateDetail }): ReactNode {
  const { url, observing } = usePortal();
  const pause = usePause(gate.id);
  const pauseOfAll = usePause(null);
  const mayManage = useMay("manage_gates");
  const mayRead = useMay("read");
  const isObserving = observing.some(({ id }) => id === gate.id);
  const policy = mayRead ? <TextLink href="/app/policy">the policy</TextLink> : "the policy";
  const setMode = (body: ModeBody): Promise<unknown> =>
    post("/api/v1/gates/{id}/mode", { id: gate.id, body });
  return (
    <Section
      title="The built-in engine"
      lead={
        <>
          Give a client this as its engine’s URL, with the gate’s token or an agent’s credential,
          and {policy} decides its actions.
        </>
      }
    >
      <CopyBlock label="Engine URL">{url}</CopyBlock>
      <PauseNotice pause={pauseOfAll}>paused all agents</PauseNotice>
      <PauseNotice pause={pause}>paused this gate’s agents</PauseNotice>
      <Rows>
        <Row
          title={isObserving ? "Observing" : "Enforcing"}
          note={
            isObserving
              ? "Actions are allowed. What the policy would have done is only recorded."
              : "Actions are allowed, held or denied as the policy says."
          }
        >
          {mayRead && (
            <TextLink href={`/app/insights?gate=${gate.id}`} className="mr-2">
              {isObserving ? "What enforcing would cost" : "How often it asks"}
            </TextLink>
          )}
          {mayManage && isObserving && (
            <ConfirmButton
              label="Enforce"
              confirm="Enforce the policy"
              look="primary"
              question="Why"
              onConfirm={(reason) => setMode({ mode: "enforce", reason })}
            >
              <p>
                From the next request, this gate’s actions are held and denied as the policy says.
              </p>
            </ConfirmButton>
          )}
          {mayManage && !isObserving && (
            <ConfirmButton
              label="Only observe"
              confirm="Allow everything, and observe"
              question="Why"
              onConfirm={(reason) => setMode({ mode: "observe", reason })}
            >
              <p>
                The engine will allow everything for this gate, even what nobody could approve,
                except during a pause or when the caller asks for a person.
              </p>
              <p>
                Every page says so meanwhile, and it is a high finding in each report that covers
                the time.
              </p>
            </ConfirmButton>
          )}
        </Row>
        <Row
          title={pauseTitle(pause, pauseOfAll)}
          note="A pause denies everything but reads, and voids unused approvals."
        >
          <PauseButton gate={gate.id} />
        </Row>
        <GateFailMode gate={gate} />
      </Rows>
    </Section>
  );
}

function pauseTitle(own: PauseItem | undefined, ofAll: PauseItem | undefined): string {
  if (own) return "Paused";
  return ofAll ? "Paused with all gates" : "Not paused";
}
