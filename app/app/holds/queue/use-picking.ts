import { useState } from "react";
import { limits } from "@/lib/core/protocol/limits";

export interface Picking {
  /** Null unless a set is being picked. A hold joins it only by the reviewer's own act. */
  ids: string[] | null;
  set(ids: string[] | null): void;
  toggle(id: string): void;
}

export function usePicking(): Picking {
  const [ids, setIds] = useState<string[] | null>(null);
  const set = (next: string[] | null): void => setIds(next && next.slice(0, limits.setSize));
  return {
    ids,
    set,
    toggle: (id) =>
      set(ids?.includes(id) ? ids.filter((other) => other !== id) : [...(ids ?? []), id]),
  };
}
