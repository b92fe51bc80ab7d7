import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime, knownTime, type Micros } from "@/lib/core/base/time";
import type { NewAttestation } from "@/lib/core/protocol/attestations-api";
import type { Actor } from "@/lib/core/protocol/entries";
import type { Commit } from "@/lib/portal/log/commit";

const MOST_WAITING = 20;

/** The period is capped at this very entry's time, so an entry after the period always exists. */
export async function requestExport(
  commit: Commit,
  actor: Actor,
  body: NewAttestation,
  scheduledUntil: Micros | null = null,
): Promise<string> {
  const { db, orgId, entryTime: time } = commit;
  const from = knownTime(body.from);
  const askedTo = knownTime(body.to);
  if (from >= askedTo) throw new Refusal("invalid_request", "to must be later than from.");
  if (from >= time) {
    throw new Refusal(
      "invalid_request",
      "from is in the future, so the period has no entries yet.",
    );
  }
  if ((await db.attestation.count({ where: { orgId, status: "building" } })) >= MOST_WAITING) {
    throw new Refusal(
      "rate_limited",
      `${MOST_WAITING} exports are already waiting to be built.`,
      10,
    );
  }
  const id = newId("att");
  const { index } = commit.append("attestation.requested", actor, {
    attestation: id,
    from: formatTime(from),
    to: formatTime(askedTo < time ? askedTo : time),
    time_zone: body.time_zone ?? "UTC",
    include_secrets: body.include_secrets ?? false,
  });
  await db.attestation.create({
    data: {
      id,
      orgId,
      requestedIndex: index,
      scheduledUntil,
      status: "building",
      progress: 0,
      attempts: 0,
      leaseUntil: 0n,
    },
  });
  return id;
}
