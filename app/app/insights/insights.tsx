"use client";

import { useQuery } from "@tanstack/react-query";
import { ChartColumn, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { TextLink } from "@/components/ui/links";
import { Page } from "@/components/ui/page";
import { EmptyState, Loaded } from "@/components/ui/states";
import { ErrorNotice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { Insights } from "@/lib/core/protocol/insights-api";
import { readOptions } from "../../_data/hooks";
import { useUrlParams } from "../../_data/url-state";
import { ownZone } from "../attest/zone-field";
import { Askers } from "./askers";
import { Overview } from "./overview";
import { Pace } from "./pace";
import { daysIn, PeriodPicker } from "./period-picker";
import { TrialCost } from "./trial-cost";
import { daysWords } from "./words";

export function InsightsPage(): ReactNode {
  const params = useUrlParams();
  const query = { ...daysIn(params), gate: params.get("gate") ?? "", time_zone: ownZone() };
  // Other reads follow the log, but counting a long period again at each decision costs too much.
  const read = useQuery({
    ...readOptions("/api/v1/insights", { query }),
    staleTime: "static",
    gcTime: 0,
  });
  const refresh = (
    <Button aria-busy={read.isFetching} onClick={() => void read.refetch()}>
      <RefreshCw aria-hidden /> Refresh
    </Button>
  );
  return (
    <Page
      title="Insights"
      lead="How often agents ask, how people answer, and where the policy could ask less."
      action={refresh}
    >
      <div className="grid grid-cols-1 gap-2">
        <PeriodPicker params={params} />
        {read.data && (
          <>
            <p className="text-xs text-muted">
              {daysWords(read.data)}, in {read.data.time_zone} time. As of{" "}
              <Time at={read.data.as_of} />.
            </p>
            <ErrorNotice error={read.error} />
          </>
        )}
      </div>
      <Loaded what="the insights" read={read}>
        {(insights) => <Sections insights={insights} />}
      </Loaded>
    </Page>
  );
}

function Sections({ insights }: { insights: Insights }): ReactNode {
  const { total, trials, pace } = insights;
  const costs = (isObserving: boolean): ReactNode =>
    trials
      .filter((trial) => trial.is_observing === isObserving)
      .map((trial) => <TrialCost key={trial.gate.id} trial={trial} />);
  if (total.actions + pace.approvals + trials.length === 0) {
    return (
      <EmptyState icon={ChartColumn} title="No actions in this period">
        <p className="text-muted">
          To try for a week first, put <TextLink href="/app/gates">a gate</TextLink> in observe
          mode. This page then shows what enforcing would have cost.
        </p>
      </EmptyState>
    );
  }
  return (
    <>
      {costs(true)}
      {total.actions > 0 && <Overview insights={insights} />}
      {total.holds > 0 && <Askers insights={insights} />}
      {total.holds + pace.approvals > 0 && <Pace pace={pace} />}
      {costs(false)}
    </>
  );
}
