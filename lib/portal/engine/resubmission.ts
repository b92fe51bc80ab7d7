// An approval releases the very action that a person saw, once.
import { factsOf } from "@/lib/core/approval-rules/match-rules";
import type { Micros } from "@/lib/core/base/time";
import { actionText, actorText, textAt, valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { now } from "@/lib/portal/db/clock";
import { readErased } from "@/lib/portal/envelopes/read-envelopes";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import { type VerifiedHold, verifyHold } from "@/lib/portal/holds/verify-hold";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Hold } from "@/prisma/generated/client";
import { ownHolds, wireStatusOf } from "./wire-holds";

type Objection =
  | "not_found"
  | "not_approved"
  | "rejected"
  | "expired"
  | "consumed"
  | "envelope_mismatch"
  | "actor_mismatch";

export interface Resubmission {
  /** As the signed log has it. Null if the caller has no such hold from the engine. */
  hold: Hold | null;
  objection: Objection | null;
}

/**
 * Null unless the envelope claims an approval. `judged` is the envelope as its command corrects it.
 * Call it before the commit, and `objectionToSpending` again inside.
 */
export async function checkResubmission(
  { db, log }: Portal,
  caller: Caller,
  envelope: ExactObject,
  judged: ExactObject,
): Promise<Resubmission | null> {
  if (valueAt(envelope, "approval", "present") !== true) return null;
  const holdId = textAt(envelope, "approval", "hold_id") ?? "";
  const found = await db.hold.findFirst({
    where: { ...ownHolds(caller), holdId, policy: { not: null } },
    select: { id: true },
  });
  if (!found) return { hold: null, objection: "not_found" };
  const verified = await log.snapshot((reader) => verifyHold(reader, log, found.id));
  return resubmissionOf(verified, now(), caller, envelope, judged);
}

/** The checks of a spend, against a hold that has been read from the signed log. */
export function resubmissionOf(
  { hold, opening, envelope: held, altered }: VerifiedHold,
  time: Micros,
  caller: Caller,
  envelope: ExactObject,
  judged: ExactObject,
): Resubmission {
  const objection = altered ? "not_approved" : objectionToSpending(hold, time);
  if (objection || !opening || held.state !== "kept") {
    return { hold, objection: objection ?? "expired" };
  }
  const environment = factsOf(opening.reported, judged, caller.gate).environment;
  const isSameAction = actionText(envelope) === actionText(held.value);
  if (!isSameAction || environment !== opening.matched_on.environment) {
    return { hold, objection: "envelope_mismatch" };
  }
  return {
    hold,
    objection: actorText(envelope) === actorText(held.value) ? null : "actor_mismatch",
  };
}

/** Ask it inside the commit, since an erasure may have come since the request was read. */
export async function isHoldErased(commit: Commit, { openedIndex }: Hold): Promise<boolean> {
  return (await readErased(commit, [openedIndex])).size > 0;
}

/** Reeflex's MCP gateway retries on `not_approved`, so a hold that has ended never gives that. */
export function objectionToSpending(hold: Hold, time: Micros): Objection | null {
  return (
    {
      approved: null,
      pending: "not_approved",
      rejected: "rejected",
      expired: "expired",
      consumed: "consumed",
    } as const
  )[wireStatusOf(hold, time)];
}
