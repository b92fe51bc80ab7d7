import { formatTime, HOUR } from "@/lib/core/base/time";
import { declaredTool } from "@/lib/core/policy/declared-tool";
import { PORTAL } from "@/lib/core/protocol/entries";
import { type Asker, type DenialMarks, Marker } from "@/lib/portal/denials/denial-marks";
import { remembersDenials } from "@/lib/portal/denials/recall-denials";
import { lastKnownPolicy } from "@/lib/portal/gates/read-controls";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Hold } from "@/prisma/generated/client";
import { changeHold } from "./change-hold";
import type { VerifiedHold } from "./verify-hold";

const REMEMBERED_FOR = HOUR;

/** Takes a hold that the commit has just denied. */
export type Remember = (commit: Commit, hold: Hold) => Promise<void>;

/** It prices their commands again, so call it before the log's lock is taken. */
export function prepareToRemember(portal: Portal, holds: VerifiedHold[]): Remember {
  const byHold = new Map(holds.map((found) => [found.hold.id, marksIfDenied(portal, found)]));
  return async (commit, hold) => {
    const marks = byHold.get(hold.id);
    if (!marks) return;
    const { session, requester } = askerOf(hold);
    await changeHold(commit, hold, "hold.denial_remembered", PORTAL, {
      session,
      requester,
      denied_by: hold.decidedBy ?? "",
      reason: hold.closedReason ?? "",
      until: formatTime(commit.time + REMEMBERED_FOR),
      marks,
    });
  };
}

/** Null if a denial of this hold would not be remembered. */
function marksIfDenied(portal: Portal, { hold, envelope }: VerifiedHold): DenialMarks | null {
  if (hold.policy === null || envelope.state !== "kept") return null;
  const sent = envelope.value;
  if (!remembersDenials(sent, hold.keyHash !== null)) return null;
  const judged = declaredTool(sent, lastKnownPolicy(portal).tools)?.envelope ?? sent;
  return new Marker(portal, askerOf(hold)).marksOf(sent, judged);
}

export function askerOf({ gateId, session, requesterId }: Hold): Asker {
  return { gate: gateId, session: session ?? "", requester: requesterId };
}
