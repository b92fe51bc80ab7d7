import { Check } from "lucide-react";
import type { ReactNode } from "react";

export function Step({
  title,
  state,
  note,
  children,
}: {
  title: string;
  state?: ReactNode;
  note?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <div className="flex items-center justify-between gap-2">
        <h3 className={note ? "font-medium" : "text-xs text-muted"}>{title}</h3>
        {state}
      </div>
      {children}
      {note && <p className="text-xs text-muted">{note}</p>}
    </div>
  );
}

export function Done({ children }: { children: string }): ReactNode {
  return (
    <span
      role="status"
      className="inline-flex items-center gap-1 text-xs font-medium whitespace-nowrap"
    >
      <Check aria-hidden className="size-3.5" /> {children}
    </span>
  );
}
