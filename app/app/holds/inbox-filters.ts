import { setUrlParams } from "../../_data/url-state";

export type InboxFilters = Record<"status" | "mine" | "gate" | "environment" | "q", string>;

export function filtersOf(params: URLSearchParams): InboxFilters {
  const status = params.get("status") || "pending";
  return {
    status,
    mine: status === "pending" && params.get("mine") === "true" ? "true" : "",
    gate: params.get("gate") ?? "",
    environment: params.get("environment") ?? "",
    q: params.get("q") ?? "",
  };
}

/**
 * A selection that the new list may not hold would only confuse. Pending and Resolved are two
 * places, so Back leads from one to the other.
 */
export function filterBy(changes: Partial<InboxFilters>): void {
  const wasPending = filtersOf(new URLSearchParams(location.search)).status === "pending";
  const isSwitch = changes.status !== undefined && (changes.status === "") !== wasPending;
  setUrlParams({ ...changes, hold: null }, { push: isSwitch });
}
