import { ChevronLeft, SkipForward } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";

export interface Moving {
  onLeave(): void;
  /** Missing at the end of the queue. */
  onNext?(): void;
}

/**
 * The ways off a hold, for screens that show the queue or a hold, but not both. Any children stand
 * between them.
 */
export function Moves({ onLeave, onNext, children }: Moving & { children?: ReactNode }): ReactNode {
  return (
    <div className={`flex justify-end gap-2 ${children ? "" : "lg:hidden"}`}>
      <Button
        look="quiet"
        onClick={onLeave}
        className="mr-auto -ml-3 min-w-11 max-md:px-2 lg:hidden"
      >
        <ChevronLeft aria-hidden />
        <span className={children ? "max-[23rem]:sr-only" : ""}>All holds</span>
      </Button>
      {children}
      {/* Disabled and not left out, so that Approve is in the same place on every hold. */}
      <Button
        look={children ? "quiet" : "plain"}
        disabled={!onNext}
        onClick={onNext}
        className={`min-w-11 lg:hidden ${children ? "-mr-3" : ""}`}
      >
        <span className={children ? "sr-only" : ""}>Next hold</span>
        <SkipForward aria-hidden />
      </Button>
    </div>
  );
}
