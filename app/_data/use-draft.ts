import { useSyncExternalStore } from "react";

// Outside React, so that a draft outlives the page; in memory, so that none is left on a shared
// machine.
const drafts = new Map<string, string>();
const listeners = new Set<() => void>();

export function useDraft(
  key: string,
  initial: string = "",
): [draft: string, setDraft: (draft: string) => void] {
  function setDraft(draft: string): void {
    drafts.set(key, draft);
    for (const listener of listeners) listener();
  }
  return [
    useSyncExternalStore(
      subscribe,
      () => drafts.get(key) ?? initial,
      () => initial,
    ),
    setDraft,
  ];
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
