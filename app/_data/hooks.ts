import { useMemo } from "react";
import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type UseQueryResult,
} from "@tanstack/react-query";
import type { List } from "@/lib/core/protocol/lists";
import { type Call, urlOf } from "./api";
import { getJson } from "./http";
import type { GetArguments, GetReply, ItemOf, ListPath, ReadPath } from "./route-types";

export { useWrite } from "./use-write";

/** `freshness.ts` says when a read is fetched again. `everyMs` is for facts that cannot wait. */
export type Refresh = Pick<Call, "everyMs">;

interface ReadOptions<Reply> {
  queryKey: string[];
  queryFn(context: { signal: AbortSignal }): Promise<Reply>;
}

/** Matches every cached read of a route. */
export function readsOf(path: ReadPath): { queryKey: string[] } {
  return { queryKey: [path] };
}

export function readOptions<Path extends ReadPath>(
  path: Path,
  ...call: GetArguments<Path>
): ReadOptions<GetReply<Path>>;
export function readOptions(path: string, call: Call = {}): ReadOptions<unknown> {
  return uncheckedOptions(path, call);
}

export function uncheckedOptions(path: string, call: Call): ReadOptions<unknown> {
  const url = urlOf(path, call);
  return { queryKey: [path, url], queryFn: ({ signal }) => getJson(url, signal) };
}

export function useRead<Path extends ReadPath>(
  path: Path,
  ...call: GetArguments<Path, Refresh>
): UseQueryResult<GetReply<Path>>;
export function useRead(path: string, call: Call = {}): UseQueryResult {
  return useQuery({ ...uncheckedOptions(path, call), refetchInterval: call.everyMs });
}

export interface Pages<Item> {
  /** Undefined until the first page has come. */
  data: Item[] | undefined;
  /** The items are still those of the query before. */
  isStale: boolean;
  error: Error | null;
  refetch(): void;
  more: { isLoading: boolean; load(): void } | null;
}

export function usePages<Path extends ListPath>(
  path: Path,
  ...call: GetArguments<Path, Refresh>
): Pages<ItemOf<Path>>;
export function usePages(path: string, call: Call = {}): Pages<unknown> {
  const result = useInfiniteQuery({
    queryKey: [path, urlOf(path, call), "pages"],
    queryFn: ({ pageParam, signal }) => {
      const query = { ...call.query, cursor: pageParam };
      return getJson<List<unknown>>(urlOf(path, { ...call, query }), signal);
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keepPreviousData,
    refetchInterval: call.everyMs,
    // A list that comes back from the cache would show holds that were decided long ago.
    gcTime: 0,
  });
  return {
    data: useMemo(() => result.data?.pages.flatMap((page) => page.items), [result.data]),
    isStale: result.isPlaceholderData,
    error: result.error,
    refetch: () => void result.refetch(),
    more: result.hasNextPage
      ? { isLoading: result.isFetchingNextPage, load: () => void result.fetchNextPage() }
      : null,
  };
}
