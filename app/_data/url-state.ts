import { useSearchParams } from "next/navigation";
import { useMemo, useSyncExternalStore } from "react";

const listeners = new Set<() => void>();

/**
 * The query string. Unlike Next's own hook it changes at once, so the next key press already acts
 * on the new selection.
 */
export function useUrlParams(): URLSearchParams {
  const fromRouter = useSearchParams().toString();
  const search = useSyncExternalStore(
    subscribe,
    () => location.search,
    () => fromRouter,
  );
  return useMemo(() => new URLSearchParams(search), [search]);
}

/** A filter from the page's address. Any query takes it, and the server refuses a wrong one. */
export type UrlFilter = string & { readonly isFromUrl: true };

export function urlFilter(params: URLSearchParams, name: string, fallback = ""): UrlFilter {
  return (params.get(name) || fallback) as UrlFilter;
}

/** `push` adds a step that the Back button undoes. */
export function setUrlParams(
  changes: Record<string, string | null>,
  { push = false }: { push?: boolean } = {},
): void {
  if (push) history.pushState({ cameFrom: urlWith({}) }, "", urlWith(changes));
  else history.replaceState({ cameFrom: cameFrom() }, "", urlWith(changes));
  for (const listener of listeners) listener();
}

/**
 * Goes back if that leads to the same place. Otherwise two like steps would follow each other, and
 * Back would seem dead.
 */
export function returnToUrlParams(changes: Record<string, string | null>): void {
  if (cameFrom() === urlWith(changes)) history.back();
  else setUrlParams(changes);
}

/**
 * The token of a one-time link, which rides in the fragment. Null until the page runs in the
 * browser.
 */
export function useLinkToken(): string | null {
  return useSyncExternalStore(
    subscribe,
    () => location.hash.slice(1),
    () => null,
  );
}

function cameFrom(): string | undefined {
  return (history.state as { cameFrom?: string } | null)?.cameFrom;
}

function urlWith(changes: Record<string, string | null>): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.href;
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("popstate", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("popstate", listener);
  };
}
