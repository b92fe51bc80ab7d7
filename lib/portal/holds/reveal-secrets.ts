import { Refusal } from "@/lib/core/base/errors";
import { parseEntry, userActor } from "@/lib/core/protocol/entries";
import type { ActionView } from "@/lib/core/protocol/inbox-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { viewAction } from "@/lib/core/wording/view-action";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { stillEntitled } from "@/lib/portal/people/entitlement";
import { changeHold } from "./change-hold";
import { verifyHold } from "./verify-hold";
import { requireVisibleHold } from "./visibility";

const REVEALED = "hold.secrets_revealed";

/** The secrets leave only once the log says that this person has seen them. It says so once. */
export async function revealSecrets(
  portal: Portal,
  asker: Person,
  id: string,
): Promise<ActionView> {
  await requireVisibleHold(portal, asker, id);
  const { hold, envelope, altered } = await portal.log.snapshot((reader) =>
    verifyHold(reader, portal.log, id),
  );
  if (altered) throw new Refusal("record_altered", altered);
  if (envelope.state === "erased") {
    throw new Refusal("erased", "This hold's command has been erased.");
  }
  if (envelope.state !== "kept") {
    throw new Refusal(
      "not_found",
      "The gate sent no envelope with this hold, so nothing is masked.",
    );
  }
  await portal.log.commit(async (commit) => {
    const person = await stillEntitled(commit, asker, "reveal");
    await requireVisibleHold(commit, person, id);
    if (await hasRevealed(commit, id, person)) return;
    await changeHold(commit, hold, REVEALED, userActor(person), {});
  });
  return viewAction(envelope.value, "revealed");
}

/** A double click may have logged it earlier in this very commit, whose rows are not stored yet. */
async function hasRevealed(commit: Commit, hold: string, person: Person): Promise<boolean> {
  const where = { orgId: commit.orgId, hold, type: REVEALED };
  const stored = await commit.db.logEntry.findMany({ where, select: { line: true } });
  const unsent = commit.rows.filter((row) => row.hold === hold && row.type === REVEALED);
  return [...stored, ...unsent].some(({ line }) => parseEntry(line)?.actor.id === person.id);
}
