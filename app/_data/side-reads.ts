import { useCallback, useSyncExternalStore } from "react";
import { notifyManager, useQuery, useQueryClient } from "@tanstack/react-query";
import { listed } from "@/lib/core/base/numbers";
import { ApiError } from "./api";
import { readOptions } from "./hooks";

/**
 * A read that its page goes on without. If it fails, the shell names `what`, so that a missing part
 * does not pass for an empty one.
 */
export function useSideRead<Reply>(
  path: string,
  what: string,
  { everyMs }: { everyMs?: number } = {},
): Reply | undefined {
  return useQuery({ ...readOptions<Reply>(path), refetchInterval: everyMs, meta: { what } }).data;
}

/**
 * In words, or empty if there is none. What a role may not see is left out on purpose, and is no
 * failure.
 */
export function useFailedSideReads(): string {
  const cache = useQueryClient().getQueryCache();
  const subscribe = useCallback(
    (changed: () => void) => cache.subscribe(notifyManager.batchCalls(changed)),
    [cache],
  );
  function failed(): string {
    const queries = cache
      .getAll()
      .filter(
        ({ state: { data, error } }) =>
          data === undefined && error && !(error instanceof ApiError && error.status === 403),
      );
    const parts = new Set(
      queries.flatMap(({ observers }) =>
        observers.flatMap(({ options }) => (options.meta ? [String(options.meta.what)] : [])),
      ),
    );
    return parts.size > 0 ? listed([...parts], "and") : "";
  }
  return useSyncExternalStore(subscribe, failed, () => "");
}
