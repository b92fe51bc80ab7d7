import type { ReactNode } from "react";

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return (
    <dl className="grid grid-cols-[minmax(0,6.5rem)_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1.5 sm:grid-cols-[minmax(0,9rem)_minmax(0,1fr)]">
      {children}
    </dl>
  );
}

export function Fact({
  name,
  isCode = false,
  children,
}: {
  name: string;
  isCode?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd className={isCode ? "font-mono text-[13px] whitespace-pre-wrap" : ""}>{children}</dd>
    </>
  );
}
