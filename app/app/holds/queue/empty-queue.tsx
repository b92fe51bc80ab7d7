import { Archive, SearchX, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CannotLoad, EmptyState, Loaded, Loading } from "@/components/ui/states";
import { counted } from "@/lib/core/base/numbers";
import type { HoldItem } from "@/lib/core/protocol/inbox-api";
import { type Pages, useRead } from "../../../_data/hooks";
import { useMay, usePortal } from "../../../_data/portal-context";
import { EmptyInbox } from "./empty-inbox";
import { filterBy, type InboxFilters } from "./inbox-filters";

/**
 * Says why there are no rows. "All clear" is the last resort, and needs a live answer that nothing
 * waits.
 */
export function EmptyQueue({
  list,
  filters,
}: {
  list: Pages<HoldItem>;
  filters: InboxFilters;
}): ReactNode {
  const { outage, problem, pending } = usePortal();
  const seesAll = useMay("read");
  const isPending = filters.status === "pending";
  const failure = outage ?? list.error?.message;
  if (failure) {
    return (
      <CannotLoad
        what="the inbox"
        cause={`${failure} Holds may be waiting.`}
        onRetry={list.refetch}
      />
    );
  }
  if (!list.data || list.isStale) return <Loading />;
  if (
    filters.q ||
    filters.gate ||
    filters.environment ||
    (!isPending && filters.status !== "closed")
  ) {
    return (
      <EmptyState icon={SearchX} title="Nothing matches">
        <p className="text-muted">
          No {isPending ? "pending" : "resolved"} hold fits this search and these filters.
        </p>
        <div className="flex flex-wrap justify-center gap-2">
          <Button
            onClick={() =>
              filterBy({ q: "", gate: "", environment: "", status: isPending ? "" : "closed" })
            }
          >
            Clear filters
          </Button>
          {isPending && (
            <Button onClick={() => filterBy({ status: "closed" })}>Look in resolved holds</Button>
          )}
        </div>
      </EmptyState>
    );
  }
  if (!isPending) {
    return (
      <EmptyState icon={Archive} title="No hold has been resolved yet">
        <p className="text-muted">Each will stay here, with who decided, when and why.</p>
      </EmptyState>
    );
  }
  if (problem) {
    return (
      <CannotLoad
        what="new holds"
        cause="Gates cannot deliver holds until the log accepts entries again."
      />
    );
  }
  if (filters.mine && pending > 0) {
    return (
      <EmptyState icon={UserCheck} title="Nothing waits for you">
        <p className="text-muted">
          {counted(pending, "hold waits", "holds wait")} for other people.
        </p>
        <Button onClick={() => filterBy({ mine: "" })}>See all pending holds</Button>
      </EmptyState>
    );
  }
  if (!seesAll) {
    return (
      <EmptyState icon={UserCheck} title="None of your holds is waiting">
        <p className="text-muted">
          You see the holds that the portal knows to come from an agent of yours, and no others.
        </p>
      </EmptyState>
    );
  }
  return <StateOfGates />;
}

function StateOfGates(): ReactNode {
  const { program } = usePortal();
  const mayRegister = useMay("manage_gates");
  // A gate's last call and its refusals are in no entry.
  const gates = useRead("/api/v1/gates", { everyMs: 10_000 });
  return (
    <Loaded what="the gates" read={gates}>
      {({ items }) => <EmptyInbox gates={items} mayRegister={mayRegister} program={program} />}
    </Loaded>
  );
}
