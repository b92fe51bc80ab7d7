import { useState } from "react";
import type { HoldItem } from "@/lib/core/protocol/inbox-api";

export interface SteadyRow {
  hold: HoldItem;
  hasLeft: boolean;
}

/**
 * The rows to show. While `isBusy`, none moves: a hold that leaves keeps its place, and one that
 * arrives goes to the end.
 * A new `listKey` means that the reviewer asked for a change, so the order starts afresh.
 */
export function useSteadyRows(
  holds: HoldItem[] | undefined,
  isBusy: boolean,
  listKey: string,
): SteadyRow[] {
  const [shown, setShown] = useState({ holds, isBusy, listKey, rows: arrange([], holds ?? []) });
  if (shown.holds === holds && shown.isBusy === isBusy && shown.listKey === listKey) {
    return shown.rows;
  }
  const rows = arrange(isBusy && shown.listKey === listKey ? shown.rows : [], holds ?? []);
  setShown({ holds, isBusy, listKey, rows });
  return rows;
}

function arrange(kept: SteadyRow[], holds: HoldItem[]): SteadyRow[] {
  const unplaced = new Map(holds.map((hold) => [hold.id, hold]));
  const inPlace = kept.map(({ hold }) => ({
    hold: unplaced.get(hold.id) ?? hold,
    hasLeft: !unplaced.delete(hold.id),
  }));
  return [...inPlace, ...[...unplaced.values()].map((hold) => ({ hold, hasLeft: false }))];
}
