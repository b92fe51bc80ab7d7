import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Verdict } from "@/lib/core/protocol/gate-records";
import type { DecisionItem } from "@/lib/core/protocol/inbox-api";

export const VERDICT_WORDS: Record<Verdict, string> = {
  allow: "Allowed",
  deny: "Denied",
  require_approval: "Held",
};

const VERDICT_TONES = { allow: "neutral", deny: "risk", require_approval: "urgent" } as const;

/** Amber asks for attention, which a hold that has ended no longer needs. */
export function VerdictBadge({
  decision: { verdict, hold, claim, observed },
}: {
  decision: Pick<DecisionItem, "verdict" | "hold" | "claim" | "observed">;
}): ReactNode {
  if (verdict === "ungoverned") return <Badge tone="urgent">Late</Badge>;
  const hasEnded =
    verdict === "require_approval" && (hold ? hold.status !== "pending" : claim !== null);
  const tone = hasEnded ? "neutral" : VERDICT_TONES[verdict];
  return (
    <Badge tone={observed ? "urgent" : tone}>
      <span className="whitespace-nowrap">{VERDICT_WORDS[verdict]}</span>
    </Badge>
  );
}

export function ObservedBadge({ observed }: Pick<DecisionItem, "observed">): ReactNode {
  return (
    observed && (
      <Badge tone="urgent">
        Observe mode: it would have been {VERDICT_WORDS[observed.verdict].toLowerCase()}
      </Badge>
    )
  );
}
