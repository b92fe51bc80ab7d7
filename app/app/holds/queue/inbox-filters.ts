import { setUrlParams, type UrlFilter, urlFilter } from "../../../_data/url-state";

export type InboxFilters = Record<"status" | "mine" | "gate" | "environment" | "q", UrlFilter>;

export function filtersOf(params: URLSearchParams): InboxFilters {
  const status = urlFilter(params, "status", "pending");
  const isMine = status === "pending" && params.get("mine") === "true";
  return {
    status,
    mine: (isMine ? "true" : "") as UrlFilter,
    gate: urlFilter(params, "gate"),
    environment: urlFilter(params, "environment"),
    q: urlFilter(params, "q"),
  };
}

/**
 * A selection that the new list may not hold would only confuse. Pending and Resolved are two
 * places, so Back leads from one to the other.
 */
export function filterBy(changes: Partial<Record<keyof InboxFilters, string>>): void {
  const wasPending = filtersOf(new URLSearchParams(location.search)).status === "pending";
  const isSwitch = changes.status !== undefined && (changes.status === "") !== wasPending;
  setUrlParams({ ...changes, hold: null }, { push: isSwitch });
}
