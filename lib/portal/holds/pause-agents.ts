import { Refusal } from "@/lib/core/base/errors";
import { type EntryData, userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import { findLiveGate } from "@/lib/portal/gates/change-gate";
import { readControls } from "@/lib/portal/gates/read-controls";
import type { Commit } from "@/lib/portal/log/commit";
import { changeHolds } from "./change-hold";
import { endHold } from "./end-holds";

type Pause = EntryData<"agents.paused">;

/**
 * Pending holds stay, and can be denied. Unspent approvals are void for good. Pausing what is
 * paused changes nothing.
 */
export async function pauseAgents(commit: Commit, by: Person, pause: Pause): Promise<void> {
  if (pause.gate !== null) await findLiveGate(commit, pause.gate);
  if (await isProvablyPaused(commit, pause)) return;
  commit.append("agents.paused", userActor(by), pause);
  const approvals = await commit.db.hold.findMany({
    where: {
      orgId: commit.orgId,
      gateId: pause.gate ?? undefined,
      session: pause.session ?? undefined,
      status: "approved",
      spentAt: null,
      voidAt: null,
      expiresAt: { gt: commit.time },
    },
    orderBy: { openedIndex: "asc" },
  });
  await changeHolds(commit, approvals, () =>
    approvals.forEach((hold) =>
      endHold(commit, hold, userActor(by), { cause: "pause", reason: null }),
    ),
  );
}

/** Damage to the log must not disable the emergency stop, and a second pause does no harm. */
async function isProvablyPaused(commit: Commit, pause: Pause): Promise<boolean> {
  try {
    return Boolean((await readControls(commit)).pauseOf(pause));
  } catch (error) {
    if (error instanceof Refusal && error.code === "log_unverified") return false;
    throw error;
  }
}

/** Ends that very pause. A wider or a narrower one stays. */
export async function resumeAgents(commit: Commit, by: Person, pause: Pause): Promise<void> {
  if (!(await readControls(commit)).pauseOf(pause)) {
    throw new Refusal("not_found", notPausedSentence(pause));
  }
  commit.append("agents.resumed", userActor(by), pause);
}

function notPausedSentence({ gate, session }: Pause): string {
  if (session !== null) return "This session is not stopped.";
  if (gate !== null) return "This gate has no pause of its own.";
  return "There is no pause of all agents.";
}
