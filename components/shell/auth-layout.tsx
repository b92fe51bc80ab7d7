import type { ReactNode } from "react";
import { Logo } from "./logo";

/** The frame of a page for someone who is not signed in. */
export function AuthLayout({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <main className="flex flex-1 flex-col overflow-y-auto p-4">
      <div className="m-auto grid w-full max-w-sm grid-cols-1 gap-5 pb-16">
        <Logo />
        <div className="grid grid-cols-1 gap-5 rounded-xl border bg-surface p-6 shadow-xs">
          <div>
            <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
            {lead && <p className="mt-1 text-muted">{lead}</p>}
          </div>
          {children}
        </div>
      </div>
    </main>
  );
}
