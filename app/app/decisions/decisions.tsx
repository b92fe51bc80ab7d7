"use client";

import { ListChecks, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { DecisionList } from "@/components/decisions/decision-list";
import { DecisionRow } from "@/components/decisions/decision-row";
import { VERDICT_WORDS } from "@/components/decisions/verdict-badge";
import { Button } from "@/components/ui/button";
import { Filter, SearchBox } from "@/components/ui/filters";
import { TextLink } from "@/components/ui/links";
import { Page } from "@/components/ui/page";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { usePages } from "../../_data/hooks";
import { setUrlParams, urlFilter, useUrlParams } from "../../_data/url-state";
import { GateFilter } from "../gate-filter";
import { EraseButton } from "../retention/erase-button";
import { ReportFacts } from "./result-facts";
import { WholeCommand } from "./whole-command";

const searchFor = (q: string): void => setUrlParams({ q });

export function Decisions(): ReactNode {
  const params = useUrlParams();
  const filters = {
    q: params.get("q") ?? "",
    gate: params.get("gate") ?? "",
    verdict: urlFilter(params, "verdict"),
  };
  const list = usePages("/api/v1/decisions", { query: { ...filters, rows: "actions" } });
  const isFiltered = Object.values(filters).some(Boolean);
  const lead = (
    <>
      Each action that the engine decided or a gate reported, and its verdict. A result is what its
      machine then reported. <ToResolvedHolds q={filters.q} />
    </>
  );
  return (
    <Page title="Decisions" lead={lead}>
      <div className="grid grid-cols-1 gap-3">
        <div
          hidden={!isFiltered && !list.isStale && list.data?.length === 0}
          className="flex flex-wrap gap-2"
        >
          <div className="flex flex-2 basis-full sm:basis-0">
            <SearchBox
              label="Search action, agent, rule or id"
              value={filters.q}
              onChange={searchFor}
            />
          </div>
          <Filter
            label="Verdict"
            any="Any verdict"
            options={[
              ...Object.entries(VERDICT_WORDS),
              ["observed", "Allowed in observe mode"],
              ["ungoverned", "Late and ungoverned"],
            ]}
            value={filters.verdict}
            onChange={(verdict) => setUrlParams({ verdict })}
          />
          <GateFilter value={filters.gate} onChange={(gate) => setUrlParams({ gate })} />
        </div>
        <Loaded what="decisions" read={list}>
          {(decisions) =>
            decisions.length > 0 ? (
              <DecisionList>
                {decisions.map((decision) => (
                  <DecisionRow
                    key={decision.log_index}
                    decision={decision}
                    wholeCommand={<WholeCommand decision={decision} />}
                    reports={<ReportFacts facts={decision} />}
                    erase={decision.summary && <EraseButton entry={decision.log_index} />}
                  />
                ))}
              </DecisionList>
            ) : (
              <NoDecisions q={filters.q} isFiltered={isFiltered} />
            )
          }
        </Loaded>
        <LoadMore more={list.more} />
      </div>
    </Page>
  );
}

/** The page's name draws people who are looking for their own decisions. */
function ToResolvedHolds({ q }: { q: string }): ReactNode {
  return (
    <>
      What people approved or denied is under{" "}
      <TextLink href={`/app/holds?${new URLSearchParams({ status: "closed", ...(q && { q }) })}`}>
        resolved holds
      </TextLink>
      .
    </>
  );
}

function NoDecisions({ q, isFiltered }: { q: string; isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <EmptyState icon={SearchX} title="Nothing matches">
      <p className="text-muted">
        No decision fits this search and these filters. <ToResolvedHolds q={q} />
      </p>
      <Button onClick={() => setUrlParams({ q: null, gate: null, verdict: null })}>
        Clear filters
      </Button>
    </EmptyState>
  ) : (
    <EmptyState icon={ListChecks} title="No decisions yet">
      <p className="text-muted">
        The built-in engine records each one here. A gate with its own engine reports them, and a
        held action mostly only once it is resolved.
      </p>
    </EmptyState>
  );
}
