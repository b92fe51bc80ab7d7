import { useState } from "react";

interface Neighbours {
  /** -1 unless the selected hold is in the queue. */
  position: number;
  previousId: string | undefined;
  nextId: string | undefined;
}

/**
 * A hold that ends while it is open leaves the queue. The way on is then from where it stood, and
 * not from the top.
 */
export function useNeighbours(ids: string[], selectedId: string | null): Neighbours {
  const position = selectedId === null ? -1 : ids.indexOf(selectedId);
  const [stood, setStood] = useState({ id: selectedId, passed: [] as string[] });
  if (position >= 0) {
    if (stood.id !== selectedId || stood.passed.length !== position) {
      setStood({ id: selectedId, passed: ids.slice(0, position) });
    }
    return { position, previousId: ids[Math.max(position - 1, 0)], nextId: ids[position + 1] };
  }
  const isPassed = (id: string): boolean => stood.id === selectedId && stood.passed.includes(id);
  return {
    position,
    previousId: ids.findLast(isPassed) ?? ids[0],
    nextId: ids.find((id) => !isPassed(id)) ?? ids[0],
  };
}
