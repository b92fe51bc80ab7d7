import { ChevronRight, Timer } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { counted } from "@/lib/core/base/numbers";
import { useSideRead } from "../../_data/side-reads";
import { AS_GRANTS_RUN_OUT } from "./grant-standing";

/** The inbox reads this at every change to a hold, so it counts only a few. */
const MOST_COUNTED = 9;

/** Below the queue, since an empty one does not mean that nothing risky goes ahead. */
export function LiveGrantsLink(): ReactNode {
  const live = useSideRead("/api/v1/grants", "the live grants", {
    query: { limit: MOST_COUNTED },
    ...AS_GRANTS_RUN_OUT,
  });
  if (!live?.items.length) return null;
  return (
    <Link
      href="/app/grants"
      prefetch={false}
      className="flex min-h-11 items-center gap-2 border-t px-4 text-[13px] text-muted -outline-offset-2 hover:bg-sunken hover:text-ink md:min-h-9"
    >
      <Timer aria-hidden className="size-4" />
      <span className="flex-1">
        {live.next_cursor && "More than "}
        {counted(live.items.length, "live grant")}
      </span>
      <ChevronRight aria-hidden className="size-4" />
    </Link>
  );
}
