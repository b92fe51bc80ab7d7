import { commandOf, textAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import type { AllowedAction } from "@/lib/core/screening/score-observation";
import { matchesSeal, withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import type { Portal } from "@/lib/portal/log/log";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries } from "@/lib/portal/log/read-entries";
import { type Submitter, visibleTo } from "./submitter";

const LATEST_ACTIONS = 500;
/** No observation is long enough to quote a longer one. */
const LONGEST_COMMAND = 2000;

/**
 * The actions that a session was allowed, newest first. The table only says where to look: each is
 * taken from its signed entry, and from the envelope which that sealed.
 */
export async function readAllowed(
  portal: Portal,
  submitter: Submitter,
  session: string,
): Promise<AllowedAction[]> {
  const { gateId, requesterId } = visibleTo(submitter);
  const where = {
    gateId: gateId ?? { in: [...(await readGateNames(portal)).keys()] },
    requesterId,
    session,
    verdict: "allow",
  };
  const rows = await portal.db.decision.findMany({
    where,
    select: { entryIndex: true },
    orderBy: { entryIndex: "desc" },
    take: LATEST_ACTIONS,
  });
  const stored = await readEntries(
    portal,
    { index: { in: rows.map(({ entryIndex }) => entryIndex) } },
    { order: "desc" },
  );
  await proveLines(portal, await portal.log.head(), stored);
  const allowed = stored.flatMap(({ index, entry }) => {
    if (entry?.type !== "decision.made" && entry?.type !== "decision.received") return [];
    const { verdict, verb } =
      entry.type === "decision.made"
        ? { ...entry.data, ...entry.data.action }
        : entry.data.reported;
    const isWanted =
      verdict === "allow" &&
      entry.data.session === session &&
      (gateId === undefined || gateId === entry.data.gate);
    if (!isWanted) return [];
    return [{ index, verb, seal: entry.data.envelope }];
  });
  const actions: AllowedAction[] = [];
  for await (const [{ index, verb, seal }, row] of withEnvelopes(portal, allowed)) {
    if (typeof row === "string" || !matchesSeal(row, seal)) continue;
    const envelope = parseExact(row.body) as ExactObject;
    const command = commandOf(envelope);
    const target =
      textAt(envelope, "params", "file_path") ??
      textAt(envelope, "params", "path") ??
      textAt(envelope, "target", "ref");
    if ((command ?? "").length <= LONGEST_COMMAND) actions.push({ index, verb, command, target });
  }
  return actions;
}
