import { useMemo } from "react";
import {
  keepPreviousData,
  useInfiniteQuery,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from "@tanstack/react-query";
import type { List } from "@/lib/core/protocol/lists";
import { get, type Query } from "./api";

export function readOptions<Reply>(
  path: string,
  query?: Query,
): { queryKey: (string | Query)[]; queryFn(context: { signal: AbortSignal }): Promise<Reply> } {
  return {
    queryKey: query ? [path, query] : [path],
    queryFn: ({ signal }) => get<Reply>(path, query, signal),
  };
}

/**
 * Every read is fetched again when the log moves on. `everyMs` is for facts that are not logged.
 */
export function useRead<Reply>(
  path: string,
  { query, everyMs }: { query?: Query; everyMs?: number } = {},
): UseQueryResult<Reply> {
  return useQuery({ ...readOptions<Reply>(path, query), refetchInterval: everyMs });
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

export function usePages<Item>(path: string, query: Query): Pages<Item> {
  const result = useInfiniteQuery({
    queryKey: [path, query],
    queryFn: ({ pageParam, signal }) =>
      get<List<Item>>(path, { ...query, cursor: pageParam }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keepPreviousData,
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

/** A write, after which every read is fetched again, whatever its outcome. */
export function useWrite<Reply, Input = void>(
  write: (input: Input) => Promise<Reply>,
): UseMutationResult<Reply, Error, Input> {
  const client = useQueryClient();
  return useMutation({ mutationFn: write, onSettled: () => void client.invalidateQueries() });
}
