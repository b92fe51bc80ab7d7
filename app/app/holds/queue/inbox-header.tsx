import { Keyboard, ListFilter } from "lucide-react";
import { type ReactNode, type Ref, useState } from "react";
import { STATUS_WORDS } from "@/components/holds/status-badge";
import { Button } from "@/components/ui/button";
import { Filter, SearchBox } from "@/components/ui/filters";
import { environments } from "@/lib/core/protocol/normalise";
import { useMay } from "../../../_data/portal-context";
import { GateFilter } from "../../gate-filter";
import { filterBy, type InboxFilters } from "./inbox-filters";

const searchFor = (q: string): void => filterBy({ q });
const OUTCOMES = Object.entries(STATUS_WORDS).filter(([status]) => status !== "pending");

export function InboxHeader({
  filters,
  searchRef,
  onShowKeys,
}: {
  filters: InboxFilters;
  searchRef: Ref<HTMLInputElement>;
  onShowKeys(): void;
}): ReactNode {
  const isPending = filters.status === "pending";
  const mayDecide = useMay("decide");
  const [asksForFilters, setAsksForFilters] = useState(false);
  const isFiltered = Boolean(filters.gate || filters.environment);
  const tab =
    "min-h-9 rounded px-2.5 font-medium text-muted aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs md:min-h-7";
  return (
    <header className="grid grid-cols-1 gap-2 border-b px-4 py-3">
      <div className="flex items-center gap-1">
        <h1 className="flex-1 text-xl font-semibold tracking-tight">Holds</h1>
        <Button
          look="quiet"
          aria-label="Keys"
          title="Keys (?)"
          onClick={onShowKeys}
          className="px-2 max-md:hidden"
        >
          <Keyboard aria-hidden />
        </Button>
        <div className="flex rounded-md bg-chosen p-0.5">
          {mayDecide && (
            <button
              type="button"
              title="Mine to decide"
              aria-pressed={!!filters.mine}
              onClick={() => filterBy({ status: "", mine: "true" })}
              className={tab}
            >
              Mine<span className="sr-only"> to decide</span>
            </button>
          )}
          <button
            type="button"
            aria-pressed={isPending && !filters.mine}
            onClick={() => filterBy({ status: "", mine: "" })}
            className={tab}
          >
            Pending
          </button>
          <button
            type="button"
            aria-pressed={!isPending}
            onClick={() => filterBy({ status: "closed", mine: "" })}
            className={tab}
          >
            Resolved
          </button>
        </div>
      </div>
      <div className="flex gap-2">
        <SearchBox ref={searchRef} label="Search holds" value={filters.q} onChange={searchFor} />
        {!isPending && (
          <Filter
            label="Outcome"
            any="Any outcome"
            options={OUTCOMES}
            value={filters.status === "closed" ? "" : filters.status}
            onChange={(status) => filterBy({ status: status || "closed" })}
          />
        )}
        {!isFiltered && (
          <Button
            aria-label="Filters"
            aria-expanded={asksForFilters}
            onClick={() => setAsksForFilters(!asksForFilters)}
            className="md:hidden"
          >
            <ListFilter aria-hidden />
          </Button>
        )}
      </div>
      <div className={`flex gap-2 ${asksForFilters || isFiltered ? "" : "max-md:hidden"}`}>
        <GateFilter value={filters.gate} onChange={(gate) => filterBy({ gate })} />
        <Filter
          label="Environment"
          any="Any environment"
          options={environments.map((name) => [name, name])}
          value={filters.environment}
          onChange={(environment) => filterBy({ environment })}
        />
      </div>
    </header>
  );
}
