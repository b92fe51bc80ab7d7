import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { Platform } from "@/lib/portal/db/platform";
import type { Topic } from "@/lib/portal/db/wakeups";
import type { Hold } from "@/prisma/generated/client";

/** Hashed, since a gate's id for a hold can be long and hold anything. */
export function holdTopic(gateId: string, holdId: string): Topic {
  return `hold:${toHex(sha256(gateId, " ", holdId).subarray(0, 6))}`;
}

export function outcomeTopics({ gateId, holdId }: Pick<Hold, "gateId" | "holdId">): Topic[] {
  return [`feed:${gateId}`, holdTopic(gateId, holdId)];
}

/**
 * Returns the work that wakes whoever waits for a hold which has ended since its last run. One
 * query then stands in for each waiter's own, if another server's wake-up is lost.
 */
export function watchOutcomes({ db, orgId, wakeups }: Platform): () => Promise<void> {
  let last: bigint | undefined;
  return async () => {
    const select = { gateId: true, holdId: true, closedIndex: true };
    const newest =
      (
        await db.hold.findFirst({
          where: { orgId, closedIndex: { not: null } },
          select,
          orderBy: { closedIndex: "desc" },
        })
      )?.closedIndex ?? 0n;
    const ended =
      last === undefined || newest <= last
        ? []
        : await db.hold.findMany({
            where: { orgId, closedIndex: { gt: last, lte: newest } },
            select,
          });
    last = newest;
    for (const topic of new Set(ended.flatMap(outcomeTopics))) wakeups.wake(topic);
  };
}
