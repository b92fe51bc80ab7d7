import type { Entry } from "@/lib/core/protocol/entries";
import type { HoldStanding } from "@/lib/core/results/authority";
import type { Hold } from "@/prisma/generated/client";

/** `closing` is the entry that ended the hold, since its row does not have what a gate said. */
export function standingOf(hold: Hold, closing: Entry | null | undefined): HoldStanding {
  return {
    outcome: hold.status,
    gateResolution:
      closing?.type === "hold.resolved_at_gate" ? closing.data.reported.resolution : null,
    isByEngine: hold.policy !== null,
    isSpent: hold.spentAt !== null,
    isVoid: hold.voidAt !== null,
  };
}
