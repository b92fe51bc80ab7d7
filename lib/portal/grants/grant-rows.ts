// The grant table only finds grants. Whether one may be used is worked out from the log.
import { knownTime, type Micros } from "@/lib/core/base/time";
import type { GivenGrant } from "@/lib/core/protocol/grant";
import type { Reader } from "@/lib/portal/db/platform";
import type { Grant, Prisma } from "@/prisma/generated/client";

export function givenRow(orgId: string, data: GivenGrant, index: number | bigint): Grant {
  return {
    id: data.grant,
    orgId,
    gateId: data.gate,
    session: data.session,
    requesterId: data.requester,
    givenIndex: BigInt(index),
    openedIndex: BigInt(data.opened),
    expiresAt: knownTime(data.expires_at),
    usesLeft: data.uses,
    endedIndex: null,
  };
}

export function liveAt(time: Micros): Prisma.GrantWhereInput {
  return { endedIndex: null, usesLeft: { gt: 0 }, expiresAt: { gt: time } };
}

/** Oldest first. */
export function findLiveGrants(
  { db, orgId }: Reader,
  time: Micros,
  which: Prisma.GrantWhereInput = {},
): Promise<Grant[]> {
  return db.grant.findMany({
    where: { orgId, ...liveAt(time), ...which },
    orderBy: { givenIndex: "asc" },
  });
}
