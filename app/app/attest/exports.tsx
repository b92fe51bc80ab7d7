import { type ReactNode, useEffect } from "react";
import { Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { Loaded, LoadMore } from "@/components/ui/states";
import { usePages } from "../../_data/hooks";
import { ExportForm } from "./export-form";
import { ExportRow } from "./export-row";
import { OrganisationName } from "./organisation-name";
import { Schedule } from "./schedule";

export function Exports(): ReactNode {
  const list = usePages("/api/v1/attestations", { query: { limit: 5 } });
  const isBuilding = list.data?.some(({ status }) => status === "building") ?? false;
  // Progress and failure are not entries, so the log does not announce them.
  useEffect(() => {
    if (!isBuilding) return;
    const timer = setTimeout(list.refetch, 700);
    return () => clearTimeout(timer);
  });
  return (
    <Section
      title="Export a period"
      lead="A bundle holds the report, every entry and the proofs. An auditor checks it offline, with holdpoint verify or the verifier page, and needs no account."
    >
      <ExportForm />
      <Loaded what="the exports" read={list}>
        {(items) => (
          <Rows whenEmpty="Nothing has been exported yet.">
            {items.map((item) => (
              <ExportRow key={item.id} item={item} />
            ))}
          </Rows>
        )}
      </Loaded>
      <LoadMore more={list.more} />
      <Rows>
        <Schedule />
        <OrganisationName />
      </Rows>
    </Section>
  );
}
