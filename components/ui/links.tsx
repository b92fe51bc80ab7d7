import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Nothing is prefetched, because every page is rendered for its request. */
export function TextLink({ className = "", ...props }: ComponentProps<typeof Link>): ReactNode {
  return <Link prefetch={false} className={`link ${className}`} {...props} />;
}

/** `seesLog` is false for a developer, to whom the Attest page is closed. */
export function EntryLink({
  index,
  seesLog = true,
  className,
  children = `Entry ${index}`,
}: {
  index: number;
  seesLog?: boolean;
  className?: string;
  children?: ReactNode;
}): ReactNode {
  if (!seesLog) return <span className={className}>{children}</span>;
  return (
    <TextLink href={`/app/attest?entry=${index}`} className={className}>
      {children}
    </TextLink>
  );
}
