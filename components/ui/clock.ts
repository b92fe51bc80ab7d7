// The time by the server's clock, since a deadline is judged there and a laptop's clock may be
// minutes off.
import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
let offset = 0;
let current = Date.now();
let timer: ReturnType<typeof setInterval> | undefined;

export function setServerTime(time: string): void {
  offset = Date.parse(time) - Date.now();
  tick();
}

/** What `read` makes of the time. The component renders again only when that changes. */
export function useClock<Value extends string | number | boolean>(
  read: (now: number) => Value,
): Value {
  return useSyncExternalStore(
    subscribe,
    () => read(current),
    () => read(current),
  );
}

function tick(): void {
  current = Date.now() + offset;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(tick, 500);
  return () => listeners.delete(listener);
}
