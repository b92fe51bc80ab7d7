import type { ReactNode } from "react";

export function Figures({ items }: { items: { label: string; value: string }[] }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-2 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none">
      {items.map(({ label, value }) => (
        <div
          key={label}
          className="flex flex-col-reverse justify-end rounded-md bg-sunken px-3 py-2"
        >
          <dt className="text-xs text-muted">{label}</dt>
          <dd className="text-lg font-semibold tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
