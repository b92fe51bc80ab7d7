import { ChevronLeft } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { NotLoaded, type Read } from "./states";

interface Headed {
  title: ReactNode;
  lead?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function Page({
  title,
  lead,
  action,
  above,
  children,
}: Headed & { above?: ReactNode }): ReactNode {
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto grid max-w-5xl grid-cols-1 gap-8 px-4 py-5 md:px-8 md:py-7">
        <header>
          {above}
          <div
            className={`flex flex-wrap justify-between gap-x-6 gap-y-3 ${lead ? "items-start" : "items-center"}`}
          >
            <div className={`min-w-0 ${lead ? "flex-1 basis-80" : ""}`}>
              <h1 className="text-xl leading-8 font-semibold tracking-tight">{title}</h1>
              {lead && <div className="mt-0.5 max-w-2xl text-muted">{lead}</div>}
            </div>
            {action}
          </div>
        </header>
        {children}
      </div>
    </div>
  );
}

/**
 * For a page whose very heading comes from a read. Until then it has a plain one, and its way back.
 */
export function LoadedPage<Data>({
  title,
  above,
  what,
  read,
  children,
}: {
  title: string;
  above?: ReactNode;
  what: string;
  read: Read<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  if (read.data !== undefined) return children(read.data);
  return (
    <Page title={title} above={above}>
      <NotLoaded what={what} read={read} />
    </Page>
  );
}

export function BackLink({ href, children }: { href: string; children: string }): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      className="mb-1 -ml-1 inline-flex min-h-6 items-center text-muted hover:text-ink"
    >
      <ChevronLeft aria-hidden className="size-4" /> {children}
    </Link>
  );
}

export function Section({ title, lead, action, children }: Headed): ReactNode {
  return (
    <section className="grid grid-cols-1 gap-3">
      <div
        className={`flex flex-wrap justify-between gap-x-6 gap-y-2 ${lead ? "items-end" : "items-center"}`}
      >
        <div className={lead ? "flex-1 basis-80" : ""}>
          <h2 className="text-base font-semibold">{title}</h2>
          {lead && <p className="mt-0.5 max-w-2xl text-muted">{lead}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
