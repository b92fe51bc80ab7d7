import { useCallback, useSyncExternalStore } from "react";
import { notifyManager, useQuery, useQueryClient } from "@tanstack/react-query";
import { listed } from "@/lib/core/base/numbers";
import { ApiError, type Call } from "./api";
import { type Refresh, uncheckedOptions } from "./hooks";
import type { GetArguments, GetReply, ReadPath } from "./route-types";

/**
 * A read that its page goes on without. If it fails, the shell names `what`, so that a missing part
 * does not pass for an empty one.
 */
export function useSideRead<Path extends ReadPath>(
  path: Path,
  what: string,
  ...call: GetArguments<Path, Refresh>
): GetReply<Path> | undefined;
export function useSideRead(path: string, what: string, call: Call = {}): unknown {
  return useQuery({
    ...uncheckedOptions(path, call),
    refetchInterval: call.everyMs,
    meta: { what },
  }).data;
}

/**
 * The side reads that failed, in words, or empty if none did. What a role may not see is left out on purpose, and is no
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
