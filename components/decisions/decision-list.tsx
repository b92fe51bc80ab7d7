import type { ReactNode } from "react";

/** The frame and headings around `DecisionRow`s. */
export function DecisionList({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="overflow-hidden rounded-lg border">
      <div
        aria-hidden
        className="hidden grid-cols-[4.25rem_minmax(0,1fr)_10rem_9.5rem_9rem] gap-x-3 border-b bg-canvas px-4 py-1.5 text-xs font-medium text-muted lg:grid"
      >
        <span>Verdict</span>
        <span>Action</span>
        <span>Agent</span>
        <span>Its hold</span>
        <span className="pr-4.5 text-right">When</span>
      </div>
      <ul aria-label="Decisions" className="divide-y">
        {children}
      </ul>
    </div>
  );
}
