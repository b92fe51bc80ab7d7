"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { PauseNotice } from "@/app/app/gates/pause-notice";
import { DecisionList } from "@/components/decisions/decision-list";
import { DecisionRow } from "@/components/decisions/decision-row";
import { Badge } from "@/components/ui/badge";
import { Fact, Facts } from "@/components/ui/facts";
import { Filter } from "@/components/ui/filters";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { BackLink, LoadedPage, Page, Section } from "@/components/ui/page";
import { Loaded, LoadMore } from "@/components/ui/states";
import type { SessionStep, SessionView } from "@/lib/core/protocol/controls-api";
import type { DecisionItem } from "@/lib/core/protocol/inbox-api";
import { post } from "../../../../_data/api";
import { usePages, useRead } from "../../../../_data/hooks";
import { useMay } from "../../../../_data/portal-context";
import { setUrlParams, type UrlFilter, urlFilter, useUrlParams } from "../../../../_data/url-state";
import { ConfirmButton } from "../../../confirm-button";
import { ReportFacts } from "../../../decisions/result-facts";
import { WholeCommand } from "../../../decisions/whole-command";
import { GrantsSection } from "../../../grants/grants-section";
import { BudgetMeters } from "./budget-meters";
import { HeldRow } from "./held-row";

export function Session(): ReactNode {
  const params = useUrlParams();
  const { id } = useParams<{ id: string }>();
  // Budgets also free themselves as time passes.
  const session = useRead("/api/v1/gates/{id}/agent-session", {
    id,
    query: { session: urlFilter(params, "id") },
    everyMs: 30_000,
  });
  return (
    <LoadedPage
      title="Session"
      above={<BackLink href="/app/gates">Gates</BackLink>}
      what="this session"
      read={session}
    >
      {(view) => <SessionPage view={view} order={urlFilter(params, "order")} />}
    </LoadedPage>
  );
}

function SessionPage({
  view: { gate, session, agent_id, stopped, budgets },
  order,
}: {
  view: SessionView;
  order: UrlFilter;
}): ReactNode {
  const steps = usePages("/api/v1/gates/{id}/agent-session/steps", {
    id: gate.id,
    query: { session, order },
  });
  const mayStop = useMay("stop_sessions");
  const seesLog = useMay("read");
  const title = (
    <span className="flex items-center gap-2">
      Session {stopped && <Badge tone="risk">Stopped</Badge>}
    </span>
  );
  const action = stopped ? (
    <ConfirmButton
      key="resume"
      label="Resume the session"
      confirm="Resume"
      look="primary"
      question="Why it is safe to go on"
      onConfirm={(reason) =>
        post("/api/v1/gates/{id}/agent-session/resume", { id: gate.id, body: { session, reason } })
      }
    >
      <p>The policy decides its actions again. Approvals that were made void stay void.</p>
    </ConfirmButton>
  ) : (
    <ConfirmButton
      key="stop"
      label="Stop the session"
      confirm="Stop now"
      question="Why"
      onConfirm={(reason) =>
        post("/api/v1/gates/{id}/agent-session/stop", { id: gate.id, body: { session, reason } })
      }
    >
      <p>
        From its next request, the engine denies everything but reads. Its holds cannot be approved,
        and its unused approvals become void.
      </p>
      <p>
        An agent names its own session, so it can begin another. To prevent that, an admin pauses
        its gate or disconnects it.
      </p>
    </ConfirmButton>
  );
  return (
    <Page
      title={title}
      above={<BackLink href={`/app/gates/${gate.id}`}>Its gate</BackLink>}
      lead="One conversation of an agent, through one gate."
      action={mayStop && (budgets || stopped) && action}
    >
      <PauseNotice pause={stopped}>stopped this session</PauseNotice>
      <Facts>
        <Fact name="Id" isCode>
          <Prose>{session}</Prose>
        </Fact>
        {agent_id && (
          <Fact name="Agent" isCode>
            <Prose>{agent_id}</Prose>
          </Fact>
        )}
        <Fact name="Gate">
          <TextLink href={`/app/gates/${gate.id}`}>
            <Prose>{gate.name}</Prose>
          </TextLink>
        </Fact>
      </Facts>
      <Section
        title="Budgets"
        lead={
          budgets
            ? "Used in the last hour, or since a person renewed them."
            : "There are none to show: the built-in engine has not decided for this session" +
              (seesLog ? "." : ", or other people’s agents use it too.")
        }
      >
        {budgets && <BudgetMeters budgets={budgets} />}
      </Section>
      <GrantsSection gate={gate.id} session={session} />
      <Section
        title="Actions"
        action={
          <div className="flex w-36">
            <Filter
              label="Order"
              any="Oldest first"
              options={[["newest", "Newest first"]]}
              value={order}
              onChange={(chosen) => setUrlParams({ order: chosen })}
            />
          </div>
        }
      >
        <Loaded what="its actions" read={steps}>
          {(items) => (
            <DecisionList>
              {items.map(({ log_index, occurred_at, decision, hold }) =>
                decision ? (
                  <DecisionRow
                    key={log_index}
                    decision={decision}
                    wholeCommand={<WholeCommand decision={decision} />}
                    reports={<ReportFacts facts={decision} />}
                    seesLog={seesLog}
                    marksResult={!isSpentIn(items, decision)}
                  />
                ) : (
                  hold && <HeldRow key={log_index} hold={hold} at={occurred_at} />
                ),
              )}
            </DecisionList>
          )}
        </Loaded>
        <LoadMore more={steps.more} />
      </Section>
    </Page>
  );
}

/** A held action has a second row once its approval is spent, and that is where it ran. */
function isSpentIn(steps: SessionStep[], { resubmissions }: DecisionItem): boolean {
  return resubmissions.some((spend) => steps.some((step) => step.log_index === spend.log_index));
}
