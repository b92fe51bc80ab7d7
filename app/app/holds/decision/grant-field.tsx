import { type ReactNode, useId } from "react";
import { Button } from "@/components/ui/button";
import { Line, Prose } from "@/components/ui/marked-text";
import { counted } from "@/lib/core/base/numbers";
import type { OfferedScope } from "@/lib/core/protocol/grants-api";
import { limits } from "@/lib/core/protocol/limits";
import { grantLengthWords } from "@/lib/core/wording/grant-length";
import type { Granting } from "./use-granting";

const LENGTHS = [
  { minutes: 15, name: "15 minutes" },
  { minutes: 60, name: "An hour" },
  { minutes: limits.grantMinutes, name: "This session" },
];

const REACH_NAMES: Record<OfferedScope["reach"], string> = {
  command: "This very call",
  target: "This target",
  tool: "The whole tool",
};

interface Props {
  granting: Granting;
  /** Given where the waiting holds that it covers can be approved with it. */
  onReviewCovered?(): void;
}

/** Part of an approval's confirmation. Left alone, it gives nothing. */
export function GrantField({ granting, onReviewCovered }: Props): ReactNode {
  const { offer, chosen, choose } = granting;
  const id = useId();
  if ("refused" in offer) {
    // On a short screen the command needs the room.
    return (
      <p className="text-xs text-muted [@media(max-height:36rem)]:sr-only">
        No grant can be given. <Prose>{offer.refused}</Prose>
      </p>
    );
  }
  const { scopes } = offer;
  const reach = chosen?.scope.reach ?? scopes[0]?.reach ?? "command";
  const covered = chosen?.scope.covered_holds ?? [];
  return (
    <>
      <div role="group" aria-labelledby={id} className="flex flex-wrap items-center gap-1.5">
        <span id={id} className="mr-1 text-[13px] text-muted max-sm:basis-full">
          And allow the same for
        </span>
        {LENGTHS.map(({ minutes, name }) => (
          <Toggle
            key={minutes}
            isOn={minutes === chosen?.minutes}
            onPress={() => choose(minutes === chosen?.minutes ? null : { minutes, reach })}
          >
            {name}
          </Toggle>
        ))}
      </div>
      {chosen && (
        <div
          role="group"
          aria-label="The grant"
          tabIndex={0}
          className="grid max-h-[34dvh] grid-cols-1 gap-2 overflow-y-auto rounded-md border bg-surface px-3 py-2 text-[13px] [@media(max-height:40rem)]:max-h-[24dvh]"
        >
          <p role="status" className="wrap-anywhere">
            <Prose>{chosen.scope.sentence}</Prose>{" "}
            <span className="text-muted">
              It lasts for {grantLengthWords(chosen.minutes)}, unless revoked. Nobody is asked about
              those calls.
            </span>
          </p>
          {scopes.length > 1 && (
            <div role="group" aria-label="What it covers" className="flex flex-wrap gap-1.5">
              {scopes.map((scope) => (
                <Toggle
                  key={scope.reach}
                  isOn={scope.reach === reach}
                  onPress={() => choose({ minutes: chosen.minutes, reach: scope.reach })}
                >
                  {REACH_NAMES[scope.reach]}
                </Toggle>
              ))}
            </div>
          )}
          {onReviewCovered && covered.length > 0 && (
            <CoveredHolds holds={covered} onReview={onReviewCovered} />
          )}
        </div>
      )}
    </>
  );
}

/** An approval says that a person saw the action, so these lines lead to each one whole. */
function CoveredHolds({
  holds,
  onReview,
}: {
  holds: OfferedScope["covered_holds"];
  onReview(): void;
}): ReactNode {
  // Calls of one tool often have one headline, and differ only in their arguments.
  const lines = new Set(holds.map((hold) => hold.arguments ?? hold.sentence));
  return (
    <div className="grid grid-cols-1 gap-1.5 border-t pt-2">
      <div className="flex items-center justify-between gap-3">
        <p>
          {counted(holds.length, "hold like it is", "holds like it are")} already waiting, and would
          go on waiting.
        </p>
        <Button onClick={onReview}>Review together</Button>
      </div>
      <ul aria-label="Holds like it" className="grid grid-cols-1 text-xs text-muted">
        {[...lines].map((line) => (
          <li key={line}>
            <Line>{line}</Line>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Toggle({
  isOn,
  onPress,
  children,
}: {
  isOn: boolean;
  onPress(): void;
  children: string;
}): ReactNode {
  return (
    <button
      type="button"
      aria-pressed={isOn}
      // The form opens under the pointer, so the second half of a double click must choose nothing.
      onClick={({ detail }) => detail < 2 && onPress()}
      className="min-h-10 rounded-md border bg-surface px-2.5 text-[13px] font-medium hover:bg-sunken aria-pressed:border-ink aria-pressed:bg-ink aria-pressed:text-surface max-sm:grow max-sm:px-1.5 md:min-h-7"
    >
      {children}
    </button>
  );
}
