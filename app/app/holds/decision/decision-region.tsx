import type { ReactNode } from "react";

export function DecisionRegion({ children }: { children: ReactNode }): ReactNode {
  return (
    <section aria-label="Decision" className="border-t bg-canvas">
      <div className="mx-auto grid max-w-3xl grid-cols-1 gap-2 px-4 py-3 md:px-8 [@media(max-height:30rem)]:py-1.5">
        {children}
      </div>
    </section>
  );
}
