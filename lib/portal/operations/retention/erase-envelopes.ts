import type { Actor, EntryData } from "@/lib/core/protocol/entries";
import { changeHolds } from "@/lib/portal/holds/change-hold";
import { endHold } from "@/lib/portal/holds/end-holds";
import type { Commit } from "@/lib/portal/log/commit";
import { forgetErased } from "@/lib/portal/search/blocks";

/**
 * Removes the envelopes beside these entries, with their salts, their search copies and the stored
 * bundles that hold one.
 */
export async function eraseEnvelopes(
  commit: Commit,
  actor: Actor,
  entryIndexes: bigint[],
  why: Pick<EntryData<"envelopes.erased">, "cause" | "reason">,
): Promise<number> {
  const { db, orgId } = commit;
  // Nobody may approve, or use the approval of, an action that can no longer be read.
  const holds = await db.hold.findMany({
    where: {
      orgId,
      openedIndex: { in: entryIndexes },
      OR: [{ status: "pending" }, { expiresAt: { gt: commit.time } }],
    },
    orderBy: { openedIndex: "asc" },
  });
  await changeHolds(commit, holds, () =>
    holds.forEach((hold) => endHold(commit, hold, actor, { cause: "erasure", reason: null })),
  );

  const bundles = await db.attestation.findMany({
    where: { orgId, erasedIndex: null, envelopes: { hasSome: entryIndexes } },
    select: { id: true },
    orderBy: { requestedIndex: "asc" },
  });
  const attestations = bundles.map(({ id }) => id);
  const { index: erasedIndex } = commit.append("envelopes.erased", actor, {
    entries: entryIndexes.map(Number),
    attestations,
    ...why,
  });
  await db.envelope.deleteMany({ where: { orgId, entryIndex: { in: entryIndexes } } });
  await forgetErased(commit, entryIndexes);
  await db.erasure.createMany({
    data: entryIndexes.map((entryIndex) => ({ orgId, entryIndex, erasedIndex })),
  });
  await db.bundleChunk.deleteMany({ where: { attestationId: { in: attestations } } });
  await db.attestation.updateMany({
    where: { id: { in: attestations } },
    data: { erasedIndex, envelopes: [] },
  });
  return Number(erasedIndex);
}
