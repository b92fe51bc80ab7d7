"use client";

import { Bot, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Filter, SearchBox } from "@/components/ui/filters";
import { TextLink } from "@/components/ui/links";
import { Page } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { agentsByTitle } from "@/lib/core/agents/registry";
import type { AgentsQuery } from "@/lib/core/protocol/agents-api";
import { usePages } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { setUrlParams, urlFilter, useUrlParams } from "../../_data/url-state";
import { GateFilter } from "../gate-filter";
import { AgentRow, UNLOGGED } from "./agent-row";

const SHOWN: Record<NonNullable<AgentsQuery["show"]>, string> = {
  attention: "Needs attention",
  hook_lost: "Hook removed or off",
  faulty: "Needs mending",
  unhooked: "Others have no hook",
  behind: "Client behind",
  other_build: "Another build",
  unreported: "No report",
  silent: "Silent for a week",
};

const searchFor = (q: string): void => setUrlParams({ q });

export function Agents(): ReactNode {
  const params = useUrlParams();
  const mayRead = useMay("read");
  const query = {
    q: params.get("q") ?? "",
    gate: params.get("gate") ?? "",
    kind: params.get("kind") ?? "",
    show: urlFilter(params, "show"),
  };
  const list = usePages("/api/v1/agents", { query, ...UNLOGGED });
  const isFiltered = Object.values(query).some(Boolean);
  const lead =
    `${mayRead ? "Every connected agent" : "Your connected agents"}, with those that need ` +
    "attention first. Hooks, clients and findings are as each machine last reported them.";
  return (
    <Page title="Agents" lead={lead}>
      <div className="grid grid-cols-1 gap-3">
        <div
          hidden={!isFiltered && !list.isStale && list.data?.length === 0}
          className="flex flex-wrap gap-2"
        >
          <div className="flex flex-2 basis-full lg:basis-0">
            <SearchBox
              label="Search person, machine or version"
              value={query.q}
              onChange={searchFor}
            />
          </div>
          <Filter
            label="State"
            any="Any state"
            options={Object.entries(SHOWN)}
            value={query.show}
            onChange={(show) => setUrlParams({ show })}
          />
          <Filter
            label="Kind"
            any="Any kind"
            options={agentsByTitle().map(({ name, title }) => [name, title])}
            value={query.kind}
            onChange={(kind) => setUrlParams({ kind })}
          />
          <GateFilter value={query.gate} onChange={(gate) => setUrlParams({ gate })} />
        </div>
        <Loaded what="the agents" read={list}>
          {(agents) =>
            agents.length > 0 ? (
              <Rows>
                {agents.map((agent) => (
                  <AgentRow key={agent.id} agent={agent} />
                ))}
              </Rows>
            ) : (
              <NoAgents isFiltered={isFiltered} />
            )
          }
        </Loaded>
        <LoadMore more={list.more} />
      </div>
    </Page>
  );
}

function NoAgents({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <EmptyState icon={SearchX} title="Nothing matches">
      <p className="text-muted">No connected agent fits this search and these filters.</p>
      <Button onClick={() => setUrlParams({ q: null, gate: null, kind: null, show: null })}>
        Clear filters
      </Button>
    </EmptyState>
  ) : (
    <EmptyState icon={Bot} title="No agent is connected">
      <p className="text-muted">
        Open <TextLink href="/app/gates">a gate</TextLink>, and choose Connect an agent.
      </p>
    </EmptyState>
  );
}
