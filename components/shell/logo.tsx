import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      <svg aria-hidden viewBox="0 0 24 24" className="size-6">
        <rect width="24" height="24" rx="6" className="fill-ink" />
        <path
          d="M8 7v10M16 7v10"
          strokeWidth="2.5"
          strokeLinecap="round"
          className="stroke-surface"
        />
        <circle cx="12" cy="12" r="1.6" className="fill-surface" />
      </svg>
      Holdpoint
    </span>
  );
}
