import { useSyncExternalStore } from "react";

/** False until the page's script runs, before which a click on a button would be lost. */
export function useIsLive(): boolean {
  return useSyncExternalStore(
    () => () => {},
    () => true,
    () => false,
  );
}
