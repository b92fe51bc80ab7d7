import { keepPreviousData, skipToken, useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { PeriodFigures } from "@/lib/core/protocol/attestations-api";
import { get } from "../../_data/api";
import { usePortal } from "../../_data/portal-context";

const RECOUNT_MS = 3000;

/**
 * Counting a long period again at each change would keep the database busy. These follow the log
 * after a pause, and only until the period has ended.
 */
export function usePeriodFigures(
  period: { from: string; to: string } | null,
): UseQueryResult<PeriodFigures> {
  const { version, time } = usePortal();
  return useQuery({
    queryKey: ["period figures", period],
    queryFn: period
      ? async ({ signal }) => ({
          ...(await get("/api/v1/log/figures", { query: period, signal })),
          version,
          isFinal: Date.parse(period.to) <= Date.parse(time),
        })
      : skipToken,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
    refetchInterval: ({ state: { data } }) =>
      data?.isFinal || data?.version === version ? false : RECOUNT_MS,
  });
}
