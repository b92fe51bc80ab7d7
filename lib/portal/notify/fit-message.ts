import type { Message } from "./message";

/**
 * Lays out as much of a message as `fits`. The holds that are due last lose their description
 * first, and are counted with the rest.
 */
export function layOutToFit<Layout>(
  message: Message,
  layOut: (message: Message) => Layout,
  fits: (layout: Layout) => boolean,
): Layout {
  const layout = layOut(message);
  if (fits(layout) || !("holds" in message)) return layout;
  const last = message.holds.findLastIndex(({ action }) => action);
  if (last < 1) return layout;
  const holds = message.holds.map((hold, at) => (at < last ? hold : { ...hold, action: null }));
  return layOutToFit({ ...message, holds }, layOut, fits);
}
