"use client";

import { type ReactNode, useEffect, useRef } from "react";
import { EntryRow } from "@/components/attest/entry-row";
import { Button } from "@/components/ui/button";
import { Filter } from "@/components/ui/filters";
import { Page, Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { Loaded, LoadMore } from "@/components/ui/states";
import type { EntryGroup } from "@/lib/core/protocol/log-api";
import { usePages, useRead } from "../../_data/hooks";
import { usePortal } from "../../_data/portal-context";
import { setUrlParams, urlFilter, useUrlParams } from "../../_data/url-state";
import { ChainCheck } from "./chain-check";
import { Exports } from "./exports";
import { HeadCards } from "./head-cards";
import { LogKeys } from "./log-keys";
import { LogProblem } from "./log-problem";

const GROUPS: Record<EntryGroup, string> = {
  holds: "Holds",
  decisions: "Gates’ decisions",
  tasks: "Tasks",
  gates: "Gates and agents",
  people: "People",
  settings: "Rules and settings",
  erasures: "Erasures",
  log: "Keys and exports",
};

export function Attest(): ReactNode {
  const params = useUrlParams();
  const about = urlFilter(params, "about");
  const linked = params.get("entry");
  const { problem } = usePortal();
  const log = useRead("/api/v1/log");
  const entries = usePages("/api/v1/log/entries", { query: { about } });
  return (
    <Page
      title="Attest"
      lead="Every step is an entry in a log that only grows. Each entry holds the fingerprint of the one before, so changing one breaks all that follow."
    >
      {problem && <LogProblem problem={problem} />}
      {linked && <LinkedEntry key={linked} index={linked} />}
      <div className="grid grid-cols-1 gap-4">
        <ChainCheck size={log.data?.head?.size} last={log.data?.last_check} />
        <Loaded what="the log’s head" read={log}>
          {(summary) => <HeadCards log={summary} />}
        </Loaded>
      </div>
      <Exports />
      {log.data && <LogKeys keys={log.data.keys} />}
      <Section
        title="Entries"
        lead="Newest first. A receipt is a small file that proves that one entry is in the signed log; holdpoint verify reads and checks it."
        action={
          <div className="flex w-48">
            <Filter
              label="Entries about"
              any="Everything"
              options={Object.entries(GROUPS)}
              value={about}
              onChange={(value) => setUrlParams({ about: value })}
            />
          </div>
        }
      >
        <Loaded what="entries" read={entries}>
          {(items) => (
            <Rows whenEmpty="No entry of this kind yet.">
              {items.map((entry) => (
                <EntryRow key={entry.index} entry={entry} />
              ))}
            </Rows>
          )}
        </Loaded>
        <LoadMore more={entries.more} />
      </Section>
    </Page>
  );
}

function LinkedEntry({ index }: { index: string }): ReactNode {
  const entry = useRead("/api/v1/log/entries/{index}", { index });
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    top.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div ref={top}>
      <Section
        title={entry.data ? `Entry ${entry.data.index}` : "Entry"}
        action={<Button onClick={() => setUrlParams({ entry: null })}>Close</Button>}
      >
        <Loaded what="this entry" read={entry}>
          {(item) => <Rows>{[<EntryRow key={item.index} entry={item} isOpen />]}</Rows>}
        </Loaded>
      </Section>
    </div>
  );
}
