import type { ReactNode } from "react";

export function OrLine(): ReactNode {
  return (
    <p className="flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
      or
    </p>
  );
}
