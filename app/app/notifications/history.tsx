import { type ReactNode, useEffect } from "react";
import { useQueryClient } from "@tanstack/react-query";
import { Filter } from "@/components/ui/filters";
import { Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { Loaded, LoadMore } from "@/components/ui/states";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import { readsOf, usePages } from "../../_data/hooks";
import { setUrlParams, urlFilter, useUrlParams } from "../../_data/url-state";
import { DeliveryRow } from "./delivery-row";

/** Deliveries are not logged, so no commit announces them. */
export const REFRESH_MS = 3000;

const STATUSES = Object.entries({
  waiting: "Sending or retrying",
  sent: "Sent",
  failed: "Failed",
  skipped: "Skipped",
});

export function History({ channels }: { channels: ChannelItem[] }): ReactNode {
  const params = useUrlParams();
  const channel = urlFilter(params, "channel");
  const status = urlFilter(params, "status");
  const list = usePages("/api/v1/deliveries", { query: { channel, status, limit: 25 } });
  const client = useQueryClient();
  useEffect(() => {
    const timer = setInterval(() => {
      if (document.hidden) return;
      void client.invalidateQueries(readsOf("/api/v1/deliveries"), { cancelRefetch: false });
    }, REFRESH_MS);
    return () => clearInterval(timer);
  }, [client]);

  const isFiltered = Boolean(channel || status);
  const filters = (isFiltered || Boolean(list.data?.length)) && (
    <div className="flex w-full gap-2 sm:w-80">
      <Filter
        label="Channel"
        any="All channels"
        options={channels.map(({ id, name }) => [id, name])}
        value={channel}
        onChange={(value) => setUrlParams({ channel: value })}
      />
      <Filter
        label="Status"
        any="Any status"
        options={STATUSES}
        value={status}
        onChange={(value) => setUrlParams({ status: value })}
      />
    </div>
  );
  return (
    <Section
      title="Delivery history"
      lead="The last 30 days. The text of a message is not kept."
      action={filters}
    >
      <Loaded what="the history" read={list}>
        {(deliveries) => (
          <Rows whenEmpty={isFiltered ? "No delivery matches." : "Nothing has been sent yet."}>
            {deliveries.map((delivery) => (
              <DeliveryRow key={delivery.id} delivery={delivery} />
            ))}
          </Rows>
        )}
      </Loaded>
      <LoadMore more={list.more} />
    </Section>
  );
}
