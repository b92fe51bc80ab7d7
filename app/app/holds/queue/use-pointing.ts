import { useRef, useState } from "react";

const REST_MS = 3000;

export interface Pointing {
  isActive: boolean;
  start(): void;
  stop(): void;
}

/** A mouse that moves may be about to click a row. One that rests has only been left there. */
export function usePointing(): Pointing {
  const [isActive, setActive] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const stop = (): void => setActive(false);
  function start(): void {
    setActive(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(stop, REST_MS);
  }
  return { isActive, start, stop };
}
