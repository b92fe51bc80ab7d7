import { useEffect } from "react";
import { useQueries, useQueryClient } from "@tanstack/react-query";
import type { Read } from "@/components/ui/states";
import type { HoldDetail, HoldItem } from "@/lib/core/protocol/inbox-api";
import { limits } from "@/lib/core/protocol/limits";
import { readOptions } from "../../../_data/hooks";
import { useSideRead } from "../../../_data/side-reads";

/**
 * The holds of a set as they stand now. One list follows them all, and a hold is read again only
 * when that shows a change, since a hundred reads at each change to a hold would be too many.
 */
export function useSetHolds(ids: string[]): Read<HoldDetail[]> {
  const client = useQueryClient();
  const reads = useQueries({
    queries: ids.map((id) => ({
      ...readOptions("/api/v1/inbox/{id}", { id }),
      queryKey: ["set", id],
      staleTime: "static" as const,
      gcTime: 0,
    })),
  });
  const latest = useSideRead("/api/v1/inbox", "how these holds stand now", {
    query: { id: ids, limit: limits.setSize },
  });
  const read = reads.flatMap(({ data }) => data ?? []);
  const changeTo = (hold: HoldDetail): HoldItem | undefined =>
    latest?.items.find((item) => item.id === hold.id && isAhead(item, hold));
  const outdated = read.flatMap((hold) => changeTo(hold)?.id ?? []).join();
  useEffect(() => {
    for (const id of outdated.split(",").filter(Boolean)) {
      const options = readOptions("/api/v1/inbox/{id}", { id });
      // Should this fail, the list's own word on the hold stays in its place.
      void client.prefetchQuery({ ...options, queryKey: ["set", id], staleTime: 0, gcTime: 0 });
    }
  }, [client, outdated, latest]);
  const holds = read.map((hold) => ({ ...hold, ...changeTo(hold), sentence: hold.sentence }));
  const failed = reads.filter(({ error }) => error);
  return {
    data: holds.length === ids.length ? holds : undefined,
    error: failed[0]?.error ?? null,
    refetch: () => failed.map(({ refetch }) => refetch()),
  };
}

/** The list may also be the older of the two, and must never open a closed hold again. */
function isAhead(item: HoldItem, hold: HoldDetail): boolean {
  if (hold.status !== "pending") return item.void_at !== null && hold.void_at === null;
  return item.status !== "pending" || (item.approvals?.given ?? 0) > (hold.approvals?.given ?? 0);
}
