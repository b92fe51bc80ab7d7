import { CloudOff, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";

export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-md flex-col items-center gap-3 px-6 py-14 text-center">
      <span className="rounded-full bg-sunken p-3">
        <Icon aria-hidden className="size-5 text-muted" />
      </span>
      <h2 className="text-base font-semibold">{title}</h2>
      {children}
    </div>
  );
}

export function CannotLoad({
  what,
  cause,
  onRetry,
}: {
  what: string;
  cause: string;
  onRetry?(): void;
}): ReactNode {
  return (
    <EmptyState icon={CloudOff} title={`Cannot load ${what}`}>
      <p className="text-muted">{cause}</p>
      {onRetry && <Button onClick={onRetry}>Try again</Button>}
    </EmptyState>
  );
}

export function Loading(): ReactNode {
  return (
    <div
      role="status"
      aria-label="Loading"
      className="grid w-full content-start gap-3 p-4 motion-safe:animate-pulse"
    >
      <div className="h-4 w-2/3 rounded bg-sunken" />
      <div className="h-4 w-5/6 rounded bg-sunken" />
      <div className="h-4 w-1/2 rounded bg-sunken" />
    </div>
  );
}

export interface Read<Data> {
  data: Data | undefined;
  error: (Error & { status?: number | null }) | null;
  refetch(): unknown;
}

/** What was loaded stays through an outage, of which the page's banner tells. */
export function Loaded<Data>({
  what,
  read,
  children,
}: {
  what: string;
  read: Read<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  return read.data === undefined ? <NotLoaded what={what} read={read} /> : children(read.data);
}

/**
 * `what` reads "this gate" where the address names one, which may not exist. Trying again is
 * offered only where it could help.
 */
export function NotLoaded({
  what,
  read: { error, refetch },
}: {
  what: string;
  read: Read<unknown>;
}): ReactNode {
  if (!error) return <Loading />;
  if (error.status === 403) {
    return (
      <EmptyState icon={Lock} title={`You cannot see ${what}`}>
        <p className="text-muted">{error.message}</p>
      </EmptyState>
    );
  }
  if (error.status === 404 && what.startsWith("this ")) {
    return (
      <EmptyState icon={SearchX} title={what.replace("this", "There is no such")}>
        <p className="text-muted">
          The link may be cut short, be for another portal, or lead to something that is not yours
          to see.
        </p>
      </EmptyState>
    );
  }
  return <CannotLoad what={what} cause={error.message} onRetry={() => refetch()} />;
}

export function LoadMore({
  more,
}: {
  more: { isLoading: boolean; load(): void } | null;
}): ReactNode {
  if (!more) return null;
  return (
    <div className="flex justify-center p-3">
      <Button disabled={more.isLoading} onClick={more.load}>
        Show more
      </Button>
    </div>
  );
}
