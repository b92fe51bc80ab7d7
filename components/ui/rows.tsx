import type { ReactNode } from "react";

export function Rows({
  children,
  whenEmpty,
}: {
  children: ReactNode[];
  whenEmpty?: string;
}): ReactNode {
  if (children.length === 0) {
    return <p className="rounded-lg border border-dashed px-4 py-3 text-muted">{whenEmpty}</p>;
  }
  return <ul className="divide-y rounded-lg border empty:hidden">{children}</ul>;
}

export function Row({
  title,
  note,
  children,
}: {
  title: ReactNode;
  note?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-52">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium">{title}</div>
        {note && <div className="mt-0.5 text-[13px] text-muted">{note}</div>}
      </div>
      {children && <div className="flex flex-wrap items-center gap-2">{children}</div>}
    </li>
  );
}
