import type { RefObject } from "react";
import { isAimedAt, useKeyDown } from "./use-keys";

/** Less than a whole page, so that no line falls between two. */
const PAGE_SHARE = 0.85;

/**
 * Pages through `pane` wherever the focus is, since whoever can approve by keyboard must be able to
 * read by it.
 */
export function useScrollKeys(pane: RefObject<HTMLElement | null>): void {
  useKeyDown((event) => {
    const pages = pagesFor(event);
    if (pages === 0 || !pane.current) return;
    event.preventDefault();
    pane.current.scrollBy({ top: pages * PAGE_SHARE * pane.current.clientHeight });
  });
}

function pagesFor(event: KeyboardEvent): number {
  if (isAimedAt(event, "select")) return 0;
  if (event.key === "PageDown") return 1;
  if (event.key === "PageUp") return -1;
  if (event.key !== " " || isAimedAt(event, "input, textarea, button, summary")) return 0;
  return event.shiftKey ? -1 : 1;
}
